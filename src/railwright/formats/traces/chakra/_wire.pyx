"""Decodes a rank's protobuf messages straight into a table. Raises ValueError with what is wrong at `position`."""

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

ABSENT = -1
FIELDS = ("id", "type", "duration_micros", "name", "inputs")

cdef enum Column:
    ID, TYPE, DURATION, NAME, INPUTS, ATTRIBUTES

cdef enum Wire:
    VARINT = 0
    FIXED64 = 1
    DELIMITED = 2
    FIXED32 = 5

cdef struct Field:
    uint64_t number
    int wire
    uint64_t value  # Of a delimited field, its length.
    int64_t at      # Where its length or value begins.
    int64_t begin   # Where a delimited field's content begins.


@cython.final
cdef class Decoder:
    """Keeps the attributes named in `numbers` and `texts`. The table holds a text as its position in the data."""

    cdef bytes data
    cdef const uint8_t* byte
    cdef list names
    cdef Py_ssize_t numbers
    cdef bint storing
    cdef int64_t[:, ::1] table
    cdef int64_t[:, ::1] edges
    cdef readonly int64_t nodes, dependencies, position

    def __init__(self, bytes data, tuple numbers, tuple texts):
        self.data, self.byte = data, data
        self.names, self.numbers = [name.encode() for name in numbers + texts], len(numbers)

    def count(self):
        """Checks the data, and sets `nodes` and `dependencies`."""
        self.storing = False
        self.messages()

    def decode(self):
        """After `count`. The header's row and the nodes' rows, both as columns, and then the dependencies, as the
        columns: node, id waited for, whether it is a control dependency."""
        table = np.full((ATTRIBUTES + len(self.names), self.nodes + 1), ABSENT, np.int64)
        table[:NAME] = 0  # Protobuf leaves zeros out.
        edges = np.empty((3, self.dependencies), np.int64)
        self.table, self.edges, self.storing = table, edges, True
        self.messages()
        return table[:, 0], table[:, 1:], edges

    def text(self, int64_t position):
        if not 0 <= position < len(self.data):
            return b""
        cdef uint64_t length = self.varint(&position, len(self.data))
        return self.data[position:position + length]

    cdef int messages(self) except -1:
        cdef int64_t at = 0, end = len(self.data), row = 0, empty = 0
        cdef uint64_t length
        self.nodes = self.dependencies = 0
        while at < end:
            self.position = at
            length = self.varint(&at, end)
            if length > <uint64_t>(end - at):
                raise ValueError(f"a message declares {length:,} bytes, but the file ends after {end - at:,}")
            empty += length == 0
            if empty > 2:  # The header and node 0 may be.
                raise ValueError("its messages are empty")
            if row:
                self.node(row, at, at + length)
            else:
                self.header(at, at + length)
            self.nodes, row, at = row, row + 1, at + length
        return 0

    cdef int header(self, int64_t at, int64_t end) except -1:
        cdef Field field
        while at < end:
            self.read(&at, end, &field)
            if field.number <= 2 and field.wire != DELIMITED:
                raise ValueError("it does not begin with a GlobalMetadata message")
            if field.number == 2:
                self.attribute(0, field.begin, at)
        return 0

    cdef int node(self, int64_t row, int64_t at, int64_t end) except -1:
        cdef Field field, inner
        while at < end:
            self.read(&at, end, &field)
            if field.wire == VARINT:
                if field.number == 1 or field.number == 3 or field.number == 7:
                    self.store(ID if field.number == 1 else TYPE if field.number == 3 else DURATION, row, field.value)
                elif field.number == 4 or field.number == 5:
                    self.depend(row, field.value, field.number == 4)
            elif field.wire != DELIMITED:
                continue
            elif field.number == 2:
                self.store(NAME, row, field.at)
            elif field.number == 4 or field.number == 5:
                while field.begin < at:
                    self.depend(row, self.varint(&field.begin, at), field.number == 4)
            elif field.number == 8:
                while field.begin < at:
                    self.read(&field.begin, at, &inner)
                    if inner.number == 1 and inner.wire == DELIMITED:
                        self.store(INPUTS, row, inner.at)
            elif field.number == 10:
                self.attribute(row, field.begin, at)
        return 0

    cdef int attribute(self, int64_t row, int64_t at, int64_t end) except -1:
        cdef Field field, value
        cdef Py_ssize_t column = -1
        value.number = 0
        while at < end:
            self.read(&at, end, &field)
            if field.number == 1 and field.wire == DELIMITED and self.storing:
                column = self.column_named(field.begin, field.value)
            elif field.number > 2:
                value = field
        if column >= 0 and value.number and (value.wire == DELIMITED) == (column >= self.numbers):
            self.store(ATTRIBUTES + column, row, value.at if value.wire == DELIMITED else whole_number(&value))
        return 0

    cdef Py_ssize_t column_named(self, int64_t at, uint64_t length) except -2:
        cdef bytes name
        cdef Py_ssize_t column
        for column in range(len(self.names)):
            name = self.names[column]
            if <uint64_t>len(name) == length and memcmp(<const char*>name, self.byte + at, length) == 0:
                return column
        return -1

    cdef inline int store(self, Py_ssize_t column, int64_t row, int64_t value) except -1:
        if self.storing:
            self.table[column, row] = value
        return 0

    cdef inline int depend(self, int64_t row, int64_t on, bint control) except -1:
        cdef int64_t at = self.dependencies
        if self.storing:
            self.edges[0, at], self.edges[1, at], self.edges[2, at] = row - 1, on, control
        self.dependencies += 1
        return 0

    cdef int read(self, int64_t* at, int64_t end, Field* field) except -1:
        cdef uint64_t length = 0, key = self.varint(at, end)
        field.number, field.wire, field.at, field.value = key >> 3, key & 7, at[0], 0
        if field.wire == VARINT:
            field.value = self.varint(at, end)
        elif field.wire == DELIMITED:
            field.value = length = self.varint(at, end)
        elif field.wire == FIXED64 or field.wire == FIXED32:
            length = 8 if field.wire == FIXED64 else 4
        else:
            field.number = 0
        if field.number == 0 or length > <uint64_t>(end - at[0]):
            raise ValueError("a message is not valid protobuf")
        field.begin = at[0]
        at[0] += length
        if field.wire == FIXED64 or field.wire == FIXED32:
            while length:
                length -= 1
                field.value = field.value << 8 | self.byte[field.begin + length]
        return 0

    cdef inline uint64_t varint(self, int64_t* at, int64_t end) except? 0xffffffffffffffff:
        cdef uint64_t value = 0
        cdef int shift = 0
        cdef uint8_t byte
        while at[0] < end and shift < 64:
            byte = self.byte[at[0]]
            at[0] += 1
            value |= <uint64_t>(byte & 127) << shift
            if byte < 128:
                return value
            shift += 7
        raise ValueError("a number has no end")


cdef int64_t whole_number(const Field* field) noexcept:
    """By the field of AttributeProto that holds it. What no integer can hold becomes the largest."""
    cdef double real
    cdef float single
    cdef unsigned int low = <unsigned int>field.value
    if field.number == 15 or field.number == 17:  # sint32, sint64
        return <int64_t>(field.value >> 1) ^ -<int64_t>(field.value & 1)
    if field.number == 23:  # sfixed32
        return <int>low
    if field.number == 3:
        memcpy(&real, &field.value, sizeof(real))
    elif field.number == 5:
        memcpy(&single, &low, sizeof(single))
        real = single
    else:
        return <int64_t>field.value
    return <int64_t>real if -9e18 < real < 9e18 else 0x7fffffffffffffff
