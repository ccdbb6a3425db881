#include "eventlog/bundle.h"

#include "eventlog/spool.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <unistd.h>

enum { TAR_MAGIC_AT = 257, TAR_HEADER = 512, ARCHIVE_BLOCK = 64 * 1024, MOST_PASSES = 3 };

struct bundle {
    const char *path;
    FILE *file;
    int64_t bytes;
    struct bundle **in_use;
    struct archive *archive;
    size_t next;            /* the index that the next header will have */
    int64_t declared_bytes; /* of the entries before it */
    int64_t counted_bytes;
    bool damaged;
    int passes;
    struct spool spool;
};

bool is_bundle(struct stream *decoded)
{
    /* libarchive also undoes xz and bzip2. */
    if (stream_starts_with(decoded, MAGIC("PK\x03\x04")) || stream_starts_with(decoded, MAGIC("\3757zXZ")) ||
        stream_starts_with(decoded, MAGIC("BZh")))
        return true;
    struct slice head = stream_peek(decoded, TAR_MAGIC_AT + 6);
    return head.n >= TAR_MAGIC_AT + 6 && memcmp(head.at + TAR_MAGIC_AT, "ustar", 5) == 0 &&
           memchr(head.at, '\0', TAR_MAGIC_AT);
}

struct bundle *bundle_of_path(const char *path, int64_t bytes, struct bundle **in_use)
{
    struct bundle *bundle = xcalloc(1, sizeof *bundle);
    *bundle = (struct bundle){.path = path, .bytes = bytes, .in_use = in_use};
    return bundle;
}

struct bundle *bundle_of_file(FILE *file, int64_t bytes, struct bundle **in_use)
{
    struct bundle *bundle = bundle_of_path(NULL, bytes, in_use);
    bundle->file = file;
    return bundle;
}

static void close_archive(struct bundle **in_use)
{
    if (!*in_use)
        return;
    archive_read_free((*in_use)->archive);
    (*in_use)->archive = NULL;
    *in_use = NULL;
}

void bundle_free(struct bundle *bundle)
{
    if (!bundle)
        return;
    close_archive(bundle->in_use);
    spool_free(&bundle->spool);
    if (bundle->file)
        fclose(bundle->file);
    free(bundle);
}

static int open_archive(const struct bundle *bundle)
{
    if (bundle->path)
        return archive_read_open_filename(bundle->archive, bundle->path, ARCHIVE_BLOCK);
    lseek(fileno(bundle->file), 0, SEEK_SET);
    return archive_read_open_fd(bundle->archive, fileno(bundle->file), ARCHIVE_BLOCK);
}

static void restart(struct bundle *bundle)
{
    close_archive(bundle->in_use);
    struct archive *archive = archive_read_new();
    if (!archive)
        out_of_memory();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_tar(archive);
    *bundle->in_use = bundle;
    bundle->archive = archive;
    bundle->next = 0;
    bundle->passes++;
    bundle->declared_bytes = 0;
    bundle->damaged = open_archive(bundle) != ARCHIVE_OK;
}

/* Passing over an entry of a compressed tar decodes it, so a bomb is told by its header. */
static bool is_bomb(struct bundle *bundle, struct archive_entry *entry)
{
    int64_t size = CLAMP(archive_entry_size(entry), TAR_HEADER, LARGEST_SUM);
    bundle->declared_bytes = add_known(bundle->declared_bytes, size);
    if (!expands_too_much(bundle->declared_bytes, bundle->bytes))
        return false;
    archive_set_error(bundle->archive, ERANGE, "it expands over the limit of %d times its size", MOST_EXPANSION);
    return true;
}

bool bundle_is_bare(const struct bundle *bundle)
{
    return bundle->archive && archive_format(bundle->archive) == ARCHIVE_FORMAT_RAW;
}

const char *bundle_seek(struct bundle *bundle, size_t index)
{
    if (!bundle->archive || index < bundle->next)
        restart(bundle);
    while (!bundle->damaged) {
        struct archive_entry *entry = NULL;
        int status = archive_read_next_header(bundle->archive, &entry);
        if ((status != ARCHIVE_OK && status != ARCHIVE_WARN) || is_bomb(bundle, entry)) {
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

struct stream *bundle_read_here(struct bundle *bundle, struct stream_state *state)
{
    static const struct stream_ops ops = {read_entry, leave_open};
    bundle->counted_bytes = archive_filter_bytes(bundle->archive, -1);
    return stream_new(&ops, bundle, state);
}

/* It stops at damage or a full disk, and the entries from there on are read where they lie. */
static void spool_entries(struct bundle *bundle)
{
    struct stream_state state = {0};
    for (bool ok = true; ok && bundle_seek(bundle, bundle->spool.ends.n);) {
        struct stream *entry = bundle_read_here(bundle, &state);
        ok = spool_add(&bundle->spool, entry);
        bundle->spool.ends.n -= ok && (state.failed || state.damaged_blocks);
        ok = ok && !state.failed && !state.damaged_blocks;
        stream_close(entry);
    }
}

struct stream *bundle_read(struct bundle *bundle, size_t index, struct stream_state *state)
{
    if (bundle->passes > MOST_PASSES && index < bundle->next && !bundle->spool.file)
        spool_entries(bundle);
    const int_vec *ends = &bundle->spool.ends;
    if (index >= ends->n)
        return bundle_seek(bundle, index) ? bundle_read_here(bundle, state) : stream_of_memory(slice_of(""), state);
    state->file_bytes +=
        scale(bundle->bytes, ratio(ends->at[index] - (index ? ends->at[index - 1] : 0), *vec_last(ends)));
    return spool_read(&bundle->spool, index, state);
}
