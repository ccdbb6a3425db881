#include "eventlog/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

enum { TAR_MAGIC_AT = 257, ARCHIVE_BLOCK = 64 * 1024 };

struct bundle {
    int descriptor;
    struct archive *archive;
    size_t next; /* the index that the next header will have */
    bool damaged;
    int64_t counted_bytes;
};

bool is_bundle(struct stream *decoded)
{
    /* libarchive undoes xz and bzip2, which are seen around tar files and never around a bare log. */
    if (stream_starts_with(decoded, MAGIC("PK\x03\x04")) || stream_starts_with(decoded, MAGIC("\3757zXZ")) ||
        stream_starts_with(decoded, MAGIC("BZh")))
        return true;
    struct slice head = stream_peek(decoded, TAR_MAGIC_AT + 6);
    return head.n >= TAR_MAGIC_AT + 6 && memcmp(head.at + TAR_MAGIC_AT, "ustar", 5) == 0 &&
           memchr(head.at, '\0', TAR_MAGIC_AT);
}

struct bundle *bundle_new(int descriptor)
{
    struct bundle *bundle = xcalloc(1, sizeof *bundle);
    bundle->descriptor = descriptor;
    return bundle;
}

void bundle_free(struct bundle *bundle)
{
    if (!bundle)
        return;
    archive_read_free(bundle->archive);
    close(bundle->descriptor);
    free(bundle);
}

static void restart(struct bundle *bundle)
{
    archive_read_free(bundle->archive);
    struct archive *archive = archive_read_new();
    if (!archive)
        out_of_memory();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_tar(archive);
    lseek(bundle->descriptor, 0, SEEK_SET);
    bundle->damaged = archive_read_open_fd(archive, bundle->descriptor, ARCHIVE_BLOCK) != ARCHIVE_OK;
    bundle->archive = archive;
    bundle->next = 0;
}

const char *bundle_seek(struct bundle *bundle, size_t index)
{
    if (!bundle->archive || index < bundle->next)
        restart(bundle);
    while (!bundle->damaged) {
        struct archive_entry *entry = NULL;
        int status = archive_read_next_header(bundle->archive, &entry);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            bundle->damaged = status != ARCHIVE_EOF;
            bundle->next = SIZE_MAX;
            return NULL;
        }
        if (archive_entry_filetype(entry) == AE_IFREG && bundle->next++ == index)
            return or_else(archive_entry_pathname(entry), "unnamed");
    }
    return NULL;
}

const char *bundle_problem(const struct bundle *bundle)
{
    return bundle->damaged ? or_else(archive_error_string(bundle->archive), "damaged") : NULL;
}

static size_t read_entry(struct stream *stream, char *into, size_t room)
{
    struct bundle *bundle = stream->context;
    if (bundle->damaged)
        return 0;
    la_ssize_t count = archive_read_data(bundle->archive, into, room);
    int64_t position = archive_filter_bytes(bundle->archive, -1);
    stream->state->file_bytes += MAX(position - bundle->counted_bytes, 0);
    bundle->counted_bytes = position;
    if (count >= 0)
        return (size_t)count;
    bundle->damaged = true;
    bundle->next = SIZE_MAX;
    stream->state->damaged_blocks++;
    fail(&stream->state->error, "%s", bundle_problem(bundle));
    return 0;
}

static void leave_open(void *context)
{
    (void)context;
}

struct stream *bundle_read(struct bundle *bundle, size_t index, struct stream_state *state)
{
    static const struct stream_ops ops = {read_entry, leave_open};
    if (!bundle_seek(bundle, index))
        return stream_of_memory(slice_of(""), state);
    bundle->counted_bytes = archive_filter_bytes(bundle->archive, -1);
    return stream_new(&ops, bundle, state);
}
