from railwright.engine.packet.core._state cimport Packet, Partition, Port

# A packet or a frame has come in.
cdef int arrive(Partition* here, Packet* packet) except -1 nogil
# The port is free and has something to send.
cdef int serve(Partition* here, Port* port) except -1 nogil
