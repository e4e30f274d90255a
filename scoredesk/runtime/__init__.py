"""All the tuning of the interpreter and its libraries, each setting with its measured reason.

Importing changes nothing. A setting of the whole process lasts only as long as the job or the
window that needs it, because the process may be a notebook's. The one that cannot be taken back,
`memory.share_one_heap`, is for the application alone. The figures are from two cores under Linux.
"""
