/* An image is kept in pieces, so that packing one takes little memory and two threads can share the reading.
 * The pieces of each record come in turn, and then those of the texts. The head, which is written last, counts them. */
#include "store/image.h"

#include "base/threads.h"
#include "store/pieces.h"
#include "store/shortcuts.h"

#include <assert.h>

enum { LEAST_ROWS = 5000, ITEMS_PER_PIECE = 8192, TEXT_BYTES_PER_PIECE = 256 * 1024 };

bool image_is_worth_keeping(const struct run *run)
{
    size_t rows = 0;
    EACH_RECORD (record)
        rows += record_items(record, run).n;
    return rows >= LEAST_ROWS;
}

static struct any_vec items_of_piece(const struct record *record, const struct run *run, size_t first)
{
    struct any_vec items = record_items(record, run);
    return (struct any_vec){items.at + first * record->item_size, MIN(items.n - first, ITEMS_PER_PIECE)};
}

static void end_piece(struct image *image, struct buffer *bytes)
{
    shortcut_compress(bytes);
    vec_push(&image->pieces, *bytes);
    *bytes = (struct buffer){0};
}

struct image image_pack(const struct run *run)
{
    const struct texts *texts = &run->texts;
    struct image image = {0};
    struct buffer bytes = {0};
    EACH_RECORD (record) {
        pack_varint(&image.head, record_items(record, run).n);
        for (size_t first = 0; first < record_items(record, run).n; first += ITEMS_PER_PIECE) {
            pack_items(&bytes, record, items_of_piece(record, run, first));
            end_piece(&image, &bytes);
        }
    }
    pack_varint(&image.head, texts->all.n);
    for (size_t next = 0; next < texts->all.n; end_piece(&image, &bytes))
        for (; next < texts->all.n && bytes.n < TEXT_BYTES_PER_PIECE; next++)
            buffer_add(&bytes, texts->all.at[next], strlen(texts->all.at[next]) + 1);
    shortcut_compress(&image.head);
    return image;
}

void image_free(struct image image)
{
    EACH (piece, image.pieces)
        vec_free(piece);
    vec_free(&image.pieces);
    vec_free(&image.head);
}

void image_keep(struct store *store, const struct run *run, struct image image)
{
    bool ok = image.head.n > 0;
    for (size_t i = 0; ok && i < image.pieces.n; i++)
        ok = shortcut_keep(store, (struct shortcut){SHORTCUT_FIRST_PIECE + i, &run->info}, &image.pieces.at[i]);
    if (ok)
        shortcut_keep(store, (struct shortcut){SHORTCUT_IMAGE, &run->info}, &image.head);
    image_free(image);
}

struct piece {
    const struct record *record;
    size_t first;
    struct buffer kept;
    struct unpacker bytes;
};

struct image_recall {
    struct run *run;
    VEC(struct piece) pieces;
    struct words texts;

    _Atomic size_t next_piece;
    struct arena arena; /* the other thread's */
    pthread_t thread;
    bool started, found;
};

/* Reads that many items' pieces, and makes room for the items. */
static bool read_pieces(struct image_recall *recall, struct store *store, const struct record *record, size_t count)
{
    for (size_t first = 0; first < count; first += ITEMS_PER_PIECE) {
        struct piece piece = {record, first};
        struct shortcut shortcut = {SHORTCUT_FIRST_PIECE + recall->pieces.n, &recall->run->info};
        piece.bytes = shortcut_recall(store, shortcut, &piece.kept);
        vec_push(&recall->pieces, piece);
        if (piece.bytes.damaged)
            return false;
    }
    record_set_items(record, recall->run, (struct any_vec){xcalloc_unprepared(count, record->item_size), count, count});
    return true;
}

/* They become the run's own, after those of its info. */
static bool read_texts(struct image_recall *recall, struct store *store, size_t count)
{
    struct texts *texts = &recall->run->texts;
    struct shortcut piece = {SHORTCUT_FIRST_PIECE + recall->pieces.n, &recall->run->info};
    struct buffer kept = {0};
    size_t first = texts->all.n;
    for (bool more = true; more && texts->all.n - first < count; piece.kind++) {
        struct slice rest = shortcut_recall(store, piece, &kept).rest;
        more = rest.n > 0;
        for (struct slice text; slice_next(&rest, '\0', &text);)
            texts_add(texts, text);
    }
    vec_free(&kept);
    recall->texts = (struct words){count ? texts->all.at + first : NULL, count};
    return texts->all.n - first == count;
}

/* Two threads may do this at once. Each takes the next piece that is left. */
static void unpack_pieces(struct image_recall *recall, struct arena *arena)
{
    for (size_t i = 0; recall->found && (i = recall->next_piece++) < recall->pieces.n;) {
        struct piece *piece = &recall->pieces.at[i];
        struct unpacker bytes = piece->bytes;
        struct any_vec items = items_of_piece(piece->record, recall->run, piece->first);
        memory_prepare(items.at, items.n * piece->record->item_size);
        unpack_items(&bytes, piece->record, items, recall->texts, arena);
        piece->bytes = bytes;
    }
}

static void *unpack_aside(void *context)
{
    struct image_recall *recall = context;
    unpack_pieces(recall, &recall->arena);
    return NULL;
}

struct image_recall *image_begin_recall(struct store *store, struct run *run)
{
    assert(!run->jobs.n);
    struct image_recall *recall = xcalloc(1, sizeof *recall);
    struct buffer kept = {0};
    struct unpacker head = shortcut_recall(store, (struct shortcut){SHORTCUT_IMAGE, &run->info}, &kept);
    recall->run = run;

    recall->found = !head.damaged;
    EACH_RECORD (record)
        recall->found = recall->found && read_pieces(recall, store, record, unpack_count(&head, INT32_MAX));
    size_t texts = unpack_count(&head, INT32_MAX);
    recall->found = recall->found && unpacked_whole(&head) && read_texts(recall, store, texts);
    recall->started = recall->found && thread_start(&recall->thread, unpack_aside, recall);
    vec_free(&kept);
    return recall;
}

bool image_end_recall(struct image_recall *recall)
{
    struct run *run = recall->run;
    unpack_pieces(recall, &run->arena);
    if (recall->started)
        pthread_join(recall->thread, NULL);
    arena_absorb(&run->arena, &recall->arena);
    bool found = recall->found;
    EACH (piece, recall->pieces) {
        found &= unpacked_whole(&piece->bytes);
        vec_free(&piece->kept);
    }
    if (!found)
        EACH_RECORD (record)
            record_drop_items(record, run);
    vec_free(&recall->pieces);
    free(recall);
    return found;
}
