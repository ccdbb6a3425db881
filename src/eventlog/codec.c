#include "eventlog/codec.h"

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#define ZSTD_MAGIC MAGIC("\x28\xB5\x2F\xFD")
#define ZSTD_SKIPPABLE_MAGIC MAGIC("\x50\x2A\x4D\x18") /* pzstd starts with this */
#define LZ4_FRAME_MAGIC MAGIC("\x04\x22\x4D\x18")      /* the lz4 command's, which is not Spark's */
#define GZIP_MAGIC MAGIC("\x1F\x8B\x08")

enum { MOST_LAYERS = 4, GZIP_WINDOW_BITS = 16 + MAX_WBITS, LONGEST_ZSTD_WINDOW_BITS = 31 };

/* zstd and lz4 frames and gzip members are handled alike: each can only be picked up again at its next magic number. */
struct framed {
    struct slice magic;
    /* Decodes some of `input`, taking it off the front. False if it is damaged, which also resets the decoder. */
    bool (*step)(struct framed *framed, struct slice *input, char *into, size_t *room);
    ZSTD_DStream *zstd;
    LZ4F_dctx *lz4;
    z_stream gzip;
    bool lost;
};

static bool step_zstd(struct framed *framed, struct slice *input, char *into, size_t *room)
{
    ZSTD_inBuffer in = {input->at, input->n, 0};
    ZSTD_outBuffer out = {.size = *room};
    out.dst = into;
    size_t status = ZSTD_decompressStream(framed->zstd, &out, &in);
    *input = (struct slice){input->at + in.pos, input->n - in.pos};
    *room = out.pos;
    if (ZSTD_isError(status))
        ZSTD_DCtx_reset(framed->zstd, ZSTD_reset_session_only);
    return !ZSTD_isError(status);
}

static bool step_gzip(struct framed *framed, struct slice *input, char *into, size_t *room)
{
    z_stream *z = &framed->gzip;
    z->next_in = (const Bytef *)input->at;
    z->avail_in = (uInt)input->n;
    z->next_out = (Bytef *)into;
    z->avail_out = (uInt)*room;
    int status = inflate(z, Z_NO_FLUSH);
    *input = (struct slice){(const char *)z->next_in, z->avail_in};
    *room -= z->avail_out;
    if (status == Z_OK || status == Z_BUF_ERROR)
        return true;
    inflateReset(z);
    return status == Z_STREAM_END;
}

static bool step_lz4(struct framed *framed, struct slice *input, char *into, size_t *room)
{
    size_t used = input->n;
    bool sound = !LZ4F_isError(LZ4F_decompress(framed->lz4, into, room, input->at, &used, NULL));
    *input = slice_from(*input, used);
    if (!sound)
        LZ4F_resetDecompressionContext(framed->lz4);
    return sound;
}

static size_t read_framed(struct stream *stream, char *into, size_t room)
{
    struct framed *framed = stream->context;
    for (bool progressed = true; progressed;) {
        if (framed->lost) {
            if (!stream_seek_to(stream->source, framed->magic))
                return 0;
            framed->lost = false;
            *into = '\n';
            return 1;
        }
        struct slice offered = stream_peek(stream->source, 1);
        struct slice input = offered;
        size_t made = room;
        bool sound = framed->step(framed, &input, into, &made);
        size_t used = offered.n - input.n;
        stream_skip(stream->source, sound ? used : MIN(MAX(used, 1), offered.n));
        framed->lost = !sound;
        stream->state->damaged_blocks += !sound;
        if (made)
            return made;
        progressed = offered.n > 0;
    }
    return 0;
}

static void close_framed(void *context)
{
    struct framed *framed = context;
    if (framed->zstd)
        ZSTD_freeDStream(framed->zstd);
    else if (framed->lz4)
        LZ4F_freeDecompressionContext(framed->lz4);
    else
        inflateEnd(&framed->gzip);
    free(framed);
}

static const struct stream_ops framed_ops = {read_framed, close_framed};

static struct stream *zstd_decoder(struct stream_state *state)
{
    struct framed *framed = xcalloc(1, sizeof *framed);
    *framed = (struct framed){.magic = ZSTD_MAGIC, .step = step_zstd, .zstd = ZSTD_createDStream()};
    if (!framed->zstd)
        out_of_memory();
    /* For zstd --long. Only a file that asks for such a window takes the memory. */
    ZSTD_DCtx_setParameter(framed->zstd, ZSTD_d_windowLogMax, LONGEST_ZSTD_WINDOW_BITS);
    return stream_new(&framed_ops, framed, state);
}

static struct stream *lz4_frame_decoder(struct stream_state *state)
{
    struct framed *framed = xcalloc(1, sizeof *framed);
    *framed = (struct framed){.magic = LZ4_FRAME_MAGIC, .step = step_lz4};
    if (LZ4F_isError(LZ4F_createDecompressionContext(&framed->lz4, LZ4F_VERSION)))
        out_of_memory();
    return stream_new(&framed_ops, framed, state);
}

static struct stream *gzip_decoder(struct stream_state *state)
{
    struct framed *framed = xcalloc(1, sizeof *framed);
    *framed = (struct framed){.magic = GZIP_MAGIC, .step = step_gzip};
    if (inflateInit2(&framed->gzip, GZIP_WINDOW_BITS) != Z_OK)
        out_of_memory();
    return stream_new(&framed_ops, framed, state);
}

struct codec {
    struct slice magic;
    struct stream *(*open)(struct stream_state *state);
};

/* The codec that the stream starts with. While its few bytes could still become a magic number, `.magic` is set
 * and `.open` is not. */
static struct codec sniff(struct stream *stream)
{
    const struct codec codecs[] = {
        {ZSTD_MAGIC, zstd_decoder},           {ZSTD_SKIPPABLE_MAGIC, zstd_decoder},
        {GZIP_MAGIC, gzip_decoder},           {LZ4_MAGIC, lz4_decoder},
        {SNAPPY_MAGIC, snappy_decoder},       {LZF_MAGIC, lzf_decoder},
        {LZ4_FRAME_MAGIC, lz4_frame_decoder},
    };
    EACH_OF (codec, codecs) {
        struct slice head = stream_peek(stream, codec->magic.n);
        if (memcmp(head.at, codec->magic.at, MIN(head.n, codec->magic.n)) == 0)
            return (struct codec){codec->magic, head.n >= codec->magic.n ? codec->open : NULL};
    }
    return (struct codec){0};
}

/* How far stacking decoders on a stream has got. It is done once the text on top is plain. */
struct stacking {
    int layers;
    bool done;
};

/* Stacks decoders on `*top` as far as the bytes that have arrived can tell. */
static bool stack_decoders(struct stream **top, struct stacking *stacking)
{
    struct stream_state *state = (*top)->state;
    while (!stacking->done) {
        struct codec codec = sniff(*top);
        stacking->done = !codec.magic.at;
        if (!codec.open)
            break;
        if (stacking->layers++ == MOST_LAYERS) {
            state->failed = !fail(&state->error, "compressed over and over: the limit is %d layers", MOST_LAYERS);
            break;
        }
        struct stream *decoder = codec.open(state);
        decoder->source = *top;
        *top = decoder;
    }
    return stacking->done;
}

static size_t read_once_decided(struct stream *stream, char *into, size_t room)
{
    return stack_decoders(&stream->source, stream->context) ? stream_read(stream->source, into, room) : 0;
}

struct stream *stream_decode(struct stream *source)
{
    static const struct stream_ops undecided_ops = {read_once_decided, free};
    struct stacking stacking = {0};
    if (stack_decoders(&source, &stacking))
        return source;
    /* Spark creates a live log's file before it writes to it. */
    struct stacking *kept = xcalloc(1, sizeof *kept);
    *kept = stacking;
    struct stream *undecided = stream_new(&undecided_ops, kept, source->state);
    undecided->source = source;
    return undecided;
}
