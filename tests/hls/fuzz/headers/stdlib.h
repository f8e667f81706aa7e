#include <stddef.h>
void *malloc(size_t);
void *calloc(size_t, size_t);
void free(void *);
void exit(int);
void abort(void);
