#include "tables/target.h"

bool target_equal(const struct target *a, const struct target *b)
{
    return a->place == b->place && a->run == b->run && a->id == b->id && a->part == b->part && a->item == b->item &&
           a->mode == b->mode && a->from == b->from && a->to == b->to &&
           text_is(or_else(a->text, ""), or_else(b->text, ""));
}
