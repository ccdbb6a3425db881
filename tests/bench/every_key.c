/* Presses every key on every kind of page that the keys lead to: every-key STORE RUN [OTHER RUN].
 * It times the work and the drawing of the grid, but not the terminal. The keys change the store: use a copy. */
#include "base/glyph.h"
#include "tui/console.h"
#include "tui/terminal.h"

#include <stdio.h>

enum { WIDTH = 160, HEIGHT = 45, STOPS_TRIED = 6, WORTH_LISTING_MS = 50 };

typedef VEC(struct bookmark) stack;

static struct console console;
static VEC(stack) found;
static struct map seen;

/* Of one key. */
static struct timing {
    int64_t began_ms, asked_ms; /* when the work last asked whether to go on */
    int64_t silent_ms;          /* until progress or the page shows */
    int64_t deaf_ms;            /* the longest that Ctrl-C would have waited */
} timing, worst;

static int64_t keys_pressed, slowest_ms;

static bool note_progress(void *context, const char *what, int64_t done, int64_t total)
{
    (void)context, (void)what;
    int64_t now_ms = monotonic_ms();
    if (!known(timing.silent_ms) && (now_ms - timing.began_ms >= FIRST_PROGRESS_MS || promises_long_work(done, total)))
        timing.silent_ms = now_ms - timing.began_ms;
    timing.deaf_ms = MAX(timing.deaf_ms, now_ms - timing.asked_ms);
    timing.asked_ms = now_ms;
    return true;
}

static void press(const char *name)
{
    struct key key = {0};
    snprintf(key.name, sizeof key.name, "%.*s", (int)strcspn(name, "|"), name);
    console_press(&console, key);
}

/* Tells apart the screens that share a place. */
static uint64_t face_of(const struct target *target)
{
    if (target->place == PLACE_GUIDE)
        return (uint64_t)target->guide.screen;
    if (target->place == PLACE_TIMELINE)
        return target->timeline.lists_executors;
    return target->place == PLACE_COMPARE ? (uint64_t)target->compare.pane + target->compare.pinning : 0;
}

static void remember_page(void)
{
    const struct target *target = &vec_last(&console.stack)->target;
    uint64_t key = hash_pair(target->place, 2 * face_of(target) + (vec_last(&console.stack)->repeats != 0));
    if (map_get(&seen, key) != NOT_FOUND)
        return;
    map_put(&seen, key, 0);
    vec_push(&found, (stack){0});
    EACH (mark, console.stack)
        vec_push(vec_last(&found), *mark);
}

static void return_to(size_t page)
{
    if (console.asking != ASKING_NOTHING)
        press("Esc");
    struct context *context = console_context(&console);
    if (context->scope.kind != SCOPE_RUN && context_refresh(context, &console.message))
        context_narrow(context, (struct scope){0}, &console.message);
    console.stack.n = 0;
    EACH (mark, found.at[page])
        vec_push(&console.stack, *mark);
    console_show(&console);
}

/* Of `key`, or else of `command`. */
static void measure(const char *key, const char *command)
{
    const char *page = console.view.page->kind->title;
    struct grid grid = {0};
    timing = (struct timing){monotonic_ms(), monotonic_ms(), NONE};
    if (key)
        press(key);
    else
        run_command(&console, command);
    console_draw(&console, &grid);
    int64_t ms = monotonic_ms() - timing.began_ms;
    timing.deaf_ms = MAX(timing.deaf_ms, monotonic_ms() - timing.asked_ms);
    timing.silent_ms = min_known(timing.silent_ms, ms);
    if (ms >= WORTH_LISTING_MS)
        printf("%6s ms, silent %4s, deaf %4s: %s on %s, to %s\n", ID(ms), ID(timing.silent_ms), ID(timing.deaf_ms),
               or_else(key, command), page, console.view.page->title);
    keys_pressed++;
    slowest_ms = MAX(slowest_ms, ms);
    worst.silent_ms = MAX(worst.silent_ms, timing.silent_ms);
    worst.deaf_ms = MAX(worst.deaf_ms, timing.deaf_ms);
    grid_free(&grid);
    remember_page();
}

static void try_page(size_t page)
{
    return_to(page);
    const struct page_kind *kind = console.view.page->kind;
    for (size_t i = 0; i < kind->key_count + action_count; i++) {
        const struct action *action = i < kind->key_count ? NULL : &actions[i - kind->key_count];
        /* One that is a command as well does the same from every page, unless it acts on the page's table. */
        if (action && page && action->command && !is_any(action->command, "sort|reverse|help"))
            continue;
        measure(action ? action->key : kind->keys[i].key, action ? action->command : NULL);
        return_to(page);
    }
    for (int stop = 1; stop <= STOPS_TRIED; stop++) {
        for (int i = 0; i < stop; i++)
            press(stop < STOPS_TRIED ? "Down" : "End");
        measure("Enter", NULL);
        return_to(page);
    }
}

int main(int count, char **words)
{
    struct error err = {"usage: every-key STORE RUN [OTHER RUN]"};
    bool unwritable = false;
    glyph_setup();
    struct workspace workspace = {count > 2 ? store_open(words[1], &unwritable, &err) : NULL,
                                  .progress = &(struct progress){note_progress}};
    struct context *context = workspace.store ? workspace_open(&workspace, words[2], &err) : NULL;
    if (!context) {
        fprintf(stderr, "%s\n", err.text);
        return 2;
    }
    console_open(&console, context, TARGET(PLACE_OVERVIEW), WIDTH, HEIGHT);
    remember_page();
    if (count > 3)
        measure(NULL, arena_printf(&console.arena, "compare %s", words[3]));
    for (size_t page = 0; page < found.n; page++)
        try_page(page);
    printf("%s keys on %s pages: slowest %s ms, longest silence %s ms, longest wait for Ctrl-C %s ms\n",
           NUMBER(keys_pressed), NUMBER(found.n), NUMBER(slowest_ms), NUMBER(worst.silent_ms), NUMBER(worst.deaf_ms));
    store_close(workspace.store);
    return 0;
}
