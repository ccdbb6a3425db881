/* The key that makes a user's stand-ins the same from one day to the next, and useless to anyone who guesses names. */
#include "base/files.h"
#include "workspace/workspace.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t redaction_key(void)
{
    uint64_t key = 0;
    char *path = user_path(FOLDER_DATA, "redaction.key");
    int file = path && make_parent_folders(path, &(struct error){0})
                   ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)
                   : -1;
    /* Where it cannot be kept, the stand-ins are those of this command alone. */
    if (read(file, &key, sizeof key) != sizeof key && getentropy(&key, sizeof key) == 0 &&
        pwrite(file, &key, sizeof key, 0) < 0)
        key |= 1;
    if (file >= 0)
        close(file);
    free(path);
    return key;
}
