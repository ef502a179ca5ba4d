# A statement of a config, as the parser fills it in.

cimport cython


@cython.final
cdef class Statement:
    cdef public Py_ssize_t line  # From 1, or 0 if it is absent.
    cdef public tuple arguments
    cdef public bint on  # False if it is absent or negated.
    cdef public dict settings  # Those inside it that stand once, by name.
    cdef public dict lists  # Those that may stand many times, by name and key.

    cpdef Statement enter(self, tuple within, Py_ssize_t line)
    cpdef list take(self, command, Py_ssize_t line)


cdef Statement make(Py_ssize_t line, tuple arguments, bint on, bint section)
