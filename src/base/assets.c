#include "base/assets.h"

#include "base/text.h"

const struct asset *asset_find(const char *folder, const char *name, const char *extension)
{
    char *path = xprintf("%s/%s%s", folder, name, extension);
    const struct asset *found = NULL;
    for (size_t i = 0; i < asset_count && !found; i++)
        if (text_is(assets[i].path, path))
            found = &assets[i];
    free(path);
    return found;
}
