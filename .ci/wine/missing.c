/* What Windows 10 has and Wine 8 lacks. `prepare` builds this file once for each library. */
#include <windows.h>

#ifdef BCRYPTPRIMITIVES
#include <ntsecapi.h>

/* Wheels that are written in Rust seed their hash tables from this. */
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count)
{
    return RtlGenRandom(bytes, (ULONG)count);
}
#endif

#ifdef ICUUC
/* Qt asks ICU only for old text encodings, which ScoreDesk leaves to Python. */
__declspec(dllexport) void *ucnv_open(const char *encoding, int *status)
{
    *status = 4; /* U_FILE_ACCESS_ERROR: there is no such converter */
    return NULL;
}
#endif

/* Qt will not load unless each other function that it imports is there. */
#define ANSWERS_NOTHING(name) __declspec(dllexport) INT_PTR name(void) { return 0; }
#include "imported.h"
