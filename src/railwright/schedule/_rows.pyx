"""The operations of a schedule that is being written. A training step adds them by the hundred thousand."""

import numpy as np

from railwright.schedule.operations import COMPUTE, Operations, Overhead

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from railwright.kernel.export cimport to_array
from railwright.kernel.memory cimport IntList, append, reserve


cdef struct Amounts:
    double duration_s, size_bytes, slice_bytes


cdef class OperationRows:
    cdef:
        IntList rank_group, label, transfer_set, steps, overhead  # labels and overheads by their numbers
        Amounts* amounts
        int32_t capacity
        IntList before, after
        dict labels, overheads

    def __cinit__(self):
        self.labels, self.overheads = {}, {}

    def __dealloc__(self):
        free(self.rank_group.items)
        free(self.label.items)
        free(self.transfer_set.items)
        free(self.steps.items)
        free(self.overhead.items)
        free(self.amounts)
        free(self.before.items)
        free(self.after.items)

    def __len__(self):
        return self.rank_group.size

    def add(self, int32_t rank_group, label, after, double duration_s, int32_t transfer_set=COMPUTE,
            double size_bytes=0, double slice_bytes=INFINITY, int32_t steps=1, overhead=Overhead()):
        """Append an operation and return its number. A predecessor of None is skipped."""
        cdef int32_t operation = self.rank_group.size
        append(&self.label, self.labels.setdefault(label, len(self.labels)))
        append(&self.overhead, self.overheads.setdefault(overhead, len(self.overheads)))
        append(&self.transfer_set, transfer_set)
        append(&self.steps, steps)
        reserve(&self.amounts, &self.capacity, <int64_t>operation + 1, sizeof(Amounts))
        self.amounts[operation] = Amounts(duration_s, size_bytes, slice_bytes)
        append(&self.rank_group, rank_group)
        for before in after:
            if before is not None:
                self.depend(before, operation)
        return operation

    cpdef int depend(self, int32_t before, int32_t after) except -1:
        append(&self.before, before)
        return append(&self.after, after)

    def _columns(self):
        """The operations, and then each one's rank group, the labels and each one's label."""
        cdef int32_t at, count = self.rank_group.size
        reals = np.empty((3, count))
        cdef double[:, ::1] real = reals
        for at in range(count):
            real[0, at] = self.amounts[at].duration_s
            real[1, at] = self.amounts[at].size_bytes
            real[2, at] = self.amounts[at].slice_bytes
        after = to_array(&self.after)
        operations = Operations(
            release_s=np.zeros(count), duration_s=reals[0], transfer_set=to_array(&self.transfer_set),
            size_bytes=reals[1], slice_bytes=reals[2], steps=to_array(&self.steps),
            needs=np.bincount(after, minlength=count), before=to_array(&self.before), after=after,
            overhead=np.array(list(self.overheads), float)[to_array(&self.overhead)])
        return operations, to_array(&self.rank_group), tuple(self.labels), to_array(&self.label)
