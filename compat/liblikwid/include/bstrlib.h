/* The string type of an affinity domain's tag, and just enough to read one. */
#if !defined(COREWISE_BSTRLIB_H) && !defined(BSTRLIB_INCLUDE) /* the whole library's guard */
#define COREWISE_BSTRLIB_H

struct tagbstring {
    int mlen; /* negative: the text is read-only */
    int slen;
    unsigned char *data;
};

typedef struct tagbstring *bstring;
typedef const struct tagbstring *const_bstring;

#define bdata(string) ((string) ? (char *)(string)->data : (char *)0)
#define blength(string) ((string) ? (string)->slen : 0)

#endif
