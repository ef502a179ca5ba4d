from libc.stdint cimport uint8_t

from railwright.engine.packet.core._state cimport Flow, Island, Packet, Port

# Put a flow in line at a port, if it has something to send.
cdef int offer(Island* here, Flow* flow) except -1 nogil
# Send one packet of the first flow in line that may send.
cdef int send_next(Island* here, Port* port, uint8_t queue_number) except -1 nogil
cdef int receive(Island* here, const Packet* packet) except -1 nogil
cdef int time_out(Island* here, Flow* flow) except -1 nogil
cdef int answer_if_silent(Island* here, Flow* flow) except -1 nogil
