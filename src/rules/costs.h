/* costs.h - what a part of a stage's work cost, in task time. The run's own log says so where it can. The rest comes
 * from tests/jobs/costs.py on real Spark, and help/savings.md gives those measurements. */
#pragma once

#include "rules/checker.h"

/* Nanoseconds for a row. */
enum {
    PLAIN_ROW_NS = 300,    /* scanned, filtered and projected */
    SHUFFLED_ROW_NS = 150, /* on each side of a shuffle, beside its bytes */
    SORTED_ROW_NS = 500,
    CACHED_CELL_NS = 300, /* for each column */
    WRITTEN_ROW_NS = 500,
    HASHED_ROW_NS = 200,
    BUSY_ROW_NS = 2000, /* shuffled, sorted and written: the most that plain operators take */
};

/* And for a byte. */
enum { SHUFFLED_BYTE_NS = 5, SPILLED_BYTE_NS = 20, PARSED_BYTE_NS = 35, WRITTEN_BYTE_NS = 30, GZIPPED_BYTE_NS = 100 };

enum { TASK_MS = 6, FILE_WRITE_MS = 33, FILE_OPEN_MS = 3 };

static inline int64_t cost_ms(int64_t count, int64_t each_ns)
{
    return scale(or_zero(count), (double)each_ns / NS_PER_MS);
}

static inline int64_t run_ms_of(const struct stage *stage)
{
    return stage ? or_zero(stage_sum(stage, TASK_RUN_MS)) : 0;
}

static inline int64_t cpu_ms_of(const struct stage *stage)
{
    return or_zero(stage_sum(stage, TASK_CPU_NS)) / NS_PER_MS;
}

int64_t rows_into(const struct stage *stage);
/* The most that it read, or that any of its operators gave. */
int64_t rows_through(const struct checker *checker, const struct stage *stage);
/* Its run time less what is known to be reading and writing. */
int64_t computing_ms(const struct checker *checker, const struct stage *stage);
/* Whether it runs the user's functions, costly built-ins, or operators that multiply rows: work of no known price. */
bool has_opaque_work(const struct checker *checker, const struct stage *stage);
/* What each task costs whatever its data: being launched, and setting up its operators. */
int64_t task_fixed_ms(const struct checker *checker, const struct stage *stage);
/* The part of its run time that its scans took. */
int64_t scanning_ms(const struct checker *checker, const struct stage *stage);
int64_t writing_output_ms(const struct checker *checker, const struct stage *stage);
/* Each side of one shuffle operator. Reading includes the sort that follows, if there is one. */
int64_t shuffle_writing_ms(const struct checker *checker, const struct node *shuffle);
int64_t shuffle_reading_ms(const struct checker *checker, const struct node *shuffle);
/* The stage that read it, or NULL. */
const struct stage *shuffle_reader(const struct checker *checker, const struct node *shuffle);
/* Spares that share of both sides. */
void draft_spare_shuffle(struct draft *draft, const struct node *shuffle, double share);
