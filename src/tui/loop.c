/* The console on a real terminal. */
#include "tui/console.h"
#include "tui/terminal.h"
#include "workspace/launching.h"

#include <signal.h>

enum { POLL_MS = 1000, PROGRESS_MS = 100 };

struct loop {
    struct console console;
    struct grid grid;
    int64_t progress_due_ms;
    bool awaited; /* the user pressed a key, and nothing has shown since */
};

static bool report_progress(void *context, const char *what, int64_t done, int64_t total)
{
    struct loop *loop = context;
    if (monotonic_ms() >= loop->progress_due_ms || (loop->awaited && promises_long_work(done, total))) {
        loop->awaited = false;
        draw_progress(&loop->grid, what, done, total);
        terminal_show(&loop->grid, &loop->console.theme);
        loop->progress_due_ms = monotonic_ms() + PROGRESS_MS;
    }
    return !terminal_interrupted();
}

/* EDITOR is the user's own, and may hold options, so a shell reads it. The file's name is only ever an argument. */
static void edit(struct console *console)
{
    struct arena arena = {0};
    const char *editor = or_else(getenv("EDITOR"), or_else(getenv("VISUAL"), "vi"));
    const char *command[] = {"sh",
                             "-c",
                             arena_printf(&arena, "%s \"$@\"", editor),
                             "sparktop",
                             arena_printf(&arena, "+%s", ID(console->to_edit.line)),
                             console->to_edit.path};
    console->to_edit.path = NULL;
    console_check(console, terminal_lend((struct words){command, COUNT(command)}, &console->message));
    console_show(console);
    arena_free(&arena);
}

static void run(struct loop *loop)
{
    struct console *console = &loop->console;
    int64_t poll_due_ms = monotonic_ms() + POLL_MS;
    while (!console->quit) {
        if (console->to_edit.path)
            edit(console);
        terminal_use_mouse(console->uses_mouse);
        if (console->repaint)
            terminal_forget_screen();
        console->repaint = false;
        console_draw(console, &loop->grid);
        terminal_show(&loop->grid, &console->theme);

        struct key key;
        bool following = workspace_is_following(console->workspace);
        enum terminal_event event =
            terminal_wait(following ? (int)MAX(poll_due_ms - monotonic_ms(), 0) : FOREVER, &key);
        int64_t began_ms = monotonic_ms();
        loop->progress_due_ms = began_ms + (event == EVENT_TIMEOUT ? POLL_MS : FIRST_PROGRESS_MS);
        loop->awaited = event == EVENT_KEY;
        if (event == EVENT_END)
            return;
        if (event == EVENT_KEY) {
            console_press(console, key);
        } else if (event == EVENT_REDRAW) {
            terminal_size(&console->width, &console->height);
            console_show(console);
        } else {
            console_tick(console);
            /* A huge live run is analysed less often, so that most of the time is the user's. */
            poll_due_ms = monotonic_ms() + MAX(POLL_MS, 4 * (monotonic_ms() - began_ms));
        }
    }
}

bool console_run(struct context *context, struct target target, struct console_options options, struct error *err)
{
    struct workspace *workspace = context->workspace;
    struct loop loop = {
        .console.workspace = workspace, .console.uses_mouse = options.uses_mouse, .grid.charset = options.charset};
    if (!terminal_open(err))
        return false;
    loop.console.colours = or_else(getenv("NO_COLOR"), NULL) && !options.theme ? 0 : terminal_colours();
    bool ok = use_theme(&loop.console, or_else(options.theme, DEFAULT_THEME), err);
    if (ok) {
        int width = 0;
        int height = 0;
        terminal_size(&width, &height);
        grid_reset(&loop.grid, width, height);
        loop.progress_due_ms = monotonic_ms() + FIRST_PROGRESS_MS;
        workspace->progress = &(struct progress){report_progress, &loop};
        console_open(&loop.console, context, target, width, height);
        run(&loop);
        workspace->progress = NULL;
    }
    console_close(&loop.console);
    grid_free(&loop.grid);
    int ending = terminal_close();
    if (ending && job_is_running(workspace))
        job_stop(workspace->launched->job);
    if (ending)
        raise(ending);
    return ok && workspace_save(workspace, err);
}
