/* The functions of C's library, and gcc's built-in ones, that are compiled like a program's own. */
typedef unsigned long size_t;
typedef unsigned long long wide;
int __points_later(const void *a, const void *b);

int memcmp(const void *a, const void *b, size_t size) {
    const unsigned char *x = a, *y = b;
    int order = 0;
    /* It has no early exit, so its time tells nothing of the data. */
    compare: for (size_t at = 0; at < size; at++) {
        int difference = x[at] - y[at];
        order = order ? order : difference;
    }
    return order;
}

void *memmove(void *to, const void *from, size_t size) {
    unsigned char *x = to;
    const unsigned char *y = from;
    int backwards = __points_later(x, y);
    move: for (size_t step = 0; step < size; step++) {
        size_t at = backwards ? size - 1 - step : step;
        x[at] = y[at];
    }
    return to;
}

size_t strlen(const char *text) {
    size_t length = 0;
    measure: while (text[length]) length++;
    return length;
}

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

unsigned htonl(unsigned x) { return __builtin_bswap32(x); }
unsigned ntohl(unsigned x) { return __builtin_bswap32(x); }
unsigned short htons(unsigned short x) { return __builtin_bswap16(x); }
unsigned short ntohs(unsigned short x) { return __builtin_bswap16(x); }
