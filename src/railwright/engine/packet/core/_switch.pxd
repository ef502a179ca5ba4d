from railwright.engine.packet.core._state cimport Island, Packet, Port

# A packet or a frame has come in.
cdef int arrive(Island* here, Packet* packet) except -1 nogil
# The port is free and has something to send.
cdef int serve(Island* here, Port* port) except -1 nogil
