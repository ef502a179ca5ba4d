"""What Junos and NVUE share: a tree that is edited by paths, and takes effect when it is committed."""


class Tree(dict):
    def put(self, words):
        node = self
        for word in words:
            node = node.setdefault(word, Tree())

    def remove(self, words):
        self.at(*words[:-1]).pop(words[-1], None)

    def at(self, *words):
        node = self
        for word in " ".join(words).split():
            node = node.get(word, Tree())
        return node

    def has(self, path):
        *above, last = path.split()
        return last in self.at(*above)

    def value(self, path, default=None):
        """The last one that was set."""
        return next(reversed(self.at(path)), default)
