#include "base/packing.h"

#include "base/map.h"

enum { CHECKSUM_BYTES = sizeof(uint64_t) };

void pack_seal(struct buffer *bytes)
{
    uint64_t checksum = little_endian(hash_text((struct slice){bytes->at, bytes->n}));
    buffer_add(bytes, (const char *)&checksum, CHECKSUM_BYTES);
}

struct unpacker unpack_sealed(struct slice bytes)
{
    struct slice body = {bytes.at, bytes.n - CHECKSUM_BYTES};
    bool sound = bytes.n >= CHECKSUM_BYTES && load_word((const unsigned char *)body.at + body.n) == hash_text(body);
    return sound ? (struct unpacker){body} : (struct unpacker){.damaged = true};
}

size_t unpack_count(struct unpacker *unpacker, size_t most)
{
    uint64_t count = unpack_varint(unpacker);
    if (count <= most)
        return (size_t)count;
    *unpacker = (struct unpacker){.damaged = true};
    return 0;
}
