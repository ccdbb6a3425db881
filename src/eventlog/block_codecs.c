/* Each of these containers is a series of independent blocks. A block that has not fully arrived is left unread. */
#include "eventlog/codec.h"

#include <lz4.h>
#include <lzf.h>
#include <snappy-c.h>
#include <xxhash.h>

enum {
    LARGEST_BLOCK = 32 * 1024 * 1024, /* the most that lz4-java allows; Spark's default is 32 KiB */
    LZ4_HEADER = 21,
    LZ4_STORED = 0x10,
    LZ4_COMPRESSED = 0x20,
    SNAPPY_HEADER = 16,
    LZF_STORED_HEADER = 5,
    LZF_COMPRESSED_HEADER = 7,
};

#define LZ4_CHECKSUM_SEED 0x9747B28CU
#define LZ4_CHECKSUM_BITS 0x0FFFFFFFU

enum block_result { BLOCK_READ, BLOCK_INCOMPLETE, BLOCK_DAMAGED, BLOCK_LOST /* damaged, and of unknown length */ };

struct block_decoder {
    enum block_result (*next)(struct stream *source, struct buffer *plain);
    struct slice magic;
    struct buffer plain;
    size_t taken;
    bool lost;
};

static size_t little_endian(const char *bytes)
{
    size_t value = 0;
    for (int i = 3; i >= 0; i--)
        value = value << 8 | (unsigned char)bytes[i];
    return value;
}

static size_t big_endian(const char *bytes, int length)
{
    size_t value = 0;
    for (int i = 0; i < length; i++)
        value = value << 8 | (unsigned char)bytes[i];
    return value;
}

static char *make_room(struct buffer *plain, size_t length)
{
    vec_reserve(plain, length + 1);
    plain->n = length;
    return plain->at;
}

static enum block_result next_lz4(struct stream *source, struct buffer *plain)
{
    struct slice block = stream_peek(source, LZ4_HEADER);
    if (block.n < LZ4_HEADER)
        return BLOCK_INCOMPLETE;
    int method = (unsigned char)block.at[8] & 0xF0;
    size_t packed = little_endian(block.at + 9);
    size_t length = little_endian(block.at + 13);
    size_t checksum = little_endian(block.at + 17);
    bool plausible = method == LZ4_STORED ? packed == length : method == LZ4_COMPRESSED && packed <= length;
    if (!stream_starts_with(source, LZ4_MAGIC) || !plausible || length > LARGEST_BLOCK)
        return BLOCK_LOST;
    block = stream_peek(source, LZ4_HEADER + packed);
    if (block.n < LZ4_HEADER + packed)
        return BLOCK_INCOMPLETE;
    char *into = make_room(plain, length);
    if (method == LZ4_STORED)
        memcpy(into, block.at + LZ4_HEADER, length);
    else if (LZ4_decompress_safe(block.at + LZ4_HEADER, into, (int)packed, (int)length) != (int)length)
        return BLOCK_LOST;
    if (length && (XXH32(into, length, LZ4_CHECKSUM_SEED) & LZ4_CHECKSUM_BITS) != checksum)
        return BLOCK_LOST;
    stream_skip(source, LZ4_HEADER + packed);
    return BLOCK_READ;
}

static enum block_result next_snappy(struct stream *source, struct buffer *plain)
{
    bool is_header = stream_starts_with(source, SNAPPY_MAGIC);
    struct slice block = stream_peek(source, SNAPPY_MAGIC.n);
    if (block.n < 5 || (block.n < SNAPPY_MAGIC.n && block.at[0] == SNAPPY_MAGIC.at[0]))
        return BLOCK_INCOMPLETE;
    size_t total = is_header ? SNAPPY_HEADER : 4 + big_endian(block.at, 4);
    if (total > LARGEST_BLOCK)
        return BLOCK_LOST;
    block = stream_peek(source, total);
    if (block.n < total)
        return BLOCK_INCOMPLETE;
    stream_skip(source, total);
    if (is_header)
        return BLOCK_READ;
    size_t length = 0;
    if (snappy_uncompressed_length(block.at + 4, total - 4, &length) != SNAPPY_OK || length > LARGEST_BLOCK)
        return BLOCK_DAMAGED;
    char *into = make_room(plain, length);
    return snappy_uncompress(block.at + 4, total - 4, into, &length) == SNAPPY_OK ? BLOCK_READ : BLOCK_DAMAGED;
}

static enum block_result next_lzf(struct stream *source, struct buffer *plain)
{
    struct slice block = stream_peek(source, LZF_STORED_HEADER);
    if (block.n < LZF_STORED_HEADER)
        return BLOCK_INCOMPLETE;
    int kind = (unsigned char)block.at[2];
    size_t header = kind == 0 ? LZF_STORED_HEADER : LZF_COMPRESSED_HEADER;
    size_t packed = big_endian(block.at + 3, 2);
    if (!stream_starts_with(source, LZF_MAGIC) || kind > 1 || packed == 0)
        return BLOCK_LOST;
    block = stream_peek(source, header + packed);
    if (block.n < header + packed)
        return BLOCK_INCOMPLETE;
    size_t length = kind == 0 ? packed : big_endian(block.at + 5, 2);
    char *into = make_room(plain, length);
    if (kind == 0)
        memcpy(into, block.at + header, length);
    else if (lzf_decompress(block.at + header, (unsigned)packed, into, (unsigned)length) != length)
        return BLOCK_LOST;
    stream_skip(source, header + packed);
    return BLOCK_READ;
}

static size_t read_blocks(struct stream *stream, char *into, size_t room)
{
    struct block_decoder *decoder = stream->context;
    while (decoder->taken == decoder->plain.n) {
        if (decoder->lost && !stream_seek_to(stream->source, decoder->magic))
            return 0;
        decoder->plain.n = decoder->taken = 0;
        enum block_result result = decoder->next(stream->source, &decoder->plain);
        if (result == BLOCK_INCOMPLETE)
            return 0;
        if (result != BLOCK_READ) {
            stream->state->damaged_blocks += !decoder->lost;
            *make_room(&decoder->plain, 1) = '\n';
        }
        decoder->lost = result == BLOCK_LOST;
        if (decoder->lost)
            stream_skip(stream->source, 1);
    }
    size_t count = MIN(room, decoder->plain.n - decoder->taken);
    memcpy(into, decoder->plain.at + decoder->taken, count);
    decoder->taken += count;
    return count;
}

static void close_blocks(void *context)
{
    struct block_decoder *decoder = context;
    vec_free(&decoder->plain);
    free(decoder);
}

static struct stream *open_blocks(struct block_decoder decoder, struct stream_state *state)
{
    static const struct stream_ops ops = {read_blocks, close_blocks};
    struct block_decoder *kept = xcalloc(1, sizeof *kept);
    *kept = decoder;
    return stream_new(&ops, kept, state);
}

struct stream *lz4_decoder(struct stream_state *state)
{
    return open_blocks((struct block_decoder){.next = next_lz4, .magic = LZ4_MAGIC}, state);
}

struct stream *snappy_decoder(struct stream_state *state)
{
    return open_blocks((struct block_decoder){.next = next_snappy, .magic = SNAPPY_MAGIC}, state);
}

struct stream *lzf_decoder(struct stream_state *state)
{
    return open_blocks((struct block_decoder){.next = next_lzf, .magic = LZF_MAGIC}, state);
}
