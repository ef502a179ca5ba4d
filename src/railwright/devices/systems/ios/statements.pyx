"""The statements that hold once all of a config has been typed: the last word wins, and sections merge."""

cimport cython

UNREAD = "unread"
cdef dict _NOTHING = {}
cdef Statement _absent = Statement()
ABSENT = _absent


@cython.final
@cython.no_gc  # They form a tree, and so no cycle.
cdef class Statement:
    """True if it is there and not negated. One that is absent has line 0, and nothing in it."""

    def __init__(self, Py_ssize_t line=0, tuple arguments=(), bint on=False, bint section=False):
        _fill(self, line, arguments, on, section)

    def __bool__(self):
        return self.on

    def __getitem__(self, name):
        return self.settings.get(name, _absent)

    @property
    def value(self):
        return self.arguments[0] if self.on and self.arguments else ""

    @property
    def negated(self):
        return self.line != 0 and not self.on

    @property
    def unread(self):
        return self.all(UNREAD).values()

    def all(self, name):
        """With those that are negated."""
        return self.lists.get(name, {})

    def each(self, name):
        return {key: statement for key, statement in self.all(name).items() if statement}

    def named(self, name, key):
        return self.lists[name].get(key, _absent) if name in self.lists else _absent

    def lines(self):
        if self.line:
            yield self.line
        for table in (self.settings, *self.lists.values()):
            for held in table.values():
                yield from held.lines()

    def over(self, Statement base not None):
        """With whatever `base` sets and this does not."""
        if not base.on or not self.on:
            return self if self.line else base
        cdef Statement merged = make(self.line, self.arguments, True, False)
        merged.settings = base.settings | self.settings
        merged.lists = base.lists | {
            name: base.all(name) | {key: one.over(base.named(name, key)) for key, one in listed.items()}
            for name, listed in self.lists.items()
        }
        return merged

    cpdef Statement enter(self, tuple within, Py_ssize_t line):
        """A section that has no line of its own, and so no arguments."""
        cdef dict table = self.lists.setdefault(within[0], {})
        cdef Statement section = table.get(within[1])
        if section is None or not section.on:
            section = table[within[1]] = make(line, (), True, True)
        return section

    cpdef list take(self, command, Py_ssize_t line):
        """Types a command here, and gives the statements that it makes or enters."""
        name, inner, keys, arguments, negation, _, _, _, _ = <tuple>command
        cdef dict table = self.settings if keys is None else self.lists.setdefault(name, {})
        cdef list taken = []
        for key in (name,) if keys is None else keys:
            if key in table:
                if inner is not None and not negation and _stands(table, key):
                    taken.append(table[key])
                    continue
                # Taken out first, so that a table keeps the order of the lines.
                del table[key]
            if negation != "default":
                table[key] = statement = make(line, arguments, not negation, inner is not None)
                taken.append(statement)
        return taken


cdef Statement make(Py_ssize_t line, tuple arguments, bint on, bint section):
    cdef Statement statement = Statement.__new__(Statement)
    _fill(statement, line, arguments, on, section)
    return statement


cdef inline int _fill(Statement statement, Py_ssize_t line, tuple arguments, bint on, bint section) except -1:
    statement.line, statement.arguments, statement.on = line, arguments, on
    # Most statements hold no others, and are quicker to make without tables of their own.
    statement.settings = {} if section else _NOTHING
    statement.lists = {} if section else _NOTHING
    return 0


def layered(*layers):
    """The settings and the unread lines of several sections, of which the first to have one decides."""
    cdef Statement layer, merged = make(layers[0].line, (), True, True)
    for layer in reversed(layers):
        merged.settings |= layer.settings
        if UNREAD in layer.lists:
            merged.lists[UNREAD] = merged.all(UNREAD) | layer.lists[UNREAD]
    return merged


cdef bint _stands(dict table, key) except -1:
    """Whether a section is there to be entered again. `no route-map A` also ends `route-map A permit 10`."""
    cdef Statement section = table[key], whole = table.get(key.partition(" ")[0], _absent)
    return section.on and (whole.on or whole.line < section.line)
