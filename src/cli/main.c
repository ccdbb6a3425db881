#include "base/glyph.h"
#include "store/import.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    struct error err = {0};
    struct imported imported = {0};
    bool unwritable = false;
    glyph_setup();
    struct store *store = store_open(argc > 1 ? argv[1] : MEMORY_STORE, &unwritable, &err);
    bool ok = store != NULL;
    for (int i = 2; ok && i < argc; i++) {
        ok = store_import(store, argv[i], NULL, &imported, &err);
        imported_free(&imported);
    }
    if (!ok)
        fprintf(stderr, "sparktop: %s\n", err.text);
    store_close(store);
    return ok ? 0 : 2;
}
