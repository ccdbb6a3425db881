/* Writing what is on screen to a file. */
#include "report/report.h"
#include "tui/console.h"
#include "workspace/comparing.h"

static enum format format_of_file(const char *path)
{
    if (ends_with(path, ".json"))
        return FORMAT_JSON;
    return ends_with(path, ".md") ? FORMAT_MARKDOWN : FORMAT_CSV;
}

/* The comparison or the guide if that is on screen, and otherwise the run's report. */
static void write_web_page(struct console *console, const char *path)
{
    const struct page *page = console->view.page;
    struct context *context = page->context;
    bool shows_source = console->workspace->shows_source;
    struct output output = console_begin_file(console, path, FORMAT_HTML);
    console->workspace->shows_source = shows_source && console->workspace->source_folder;
    const struct comparison *comparison =
        output.file && page->other
            ? workspace_compare((struct compared_side){context}, (struct compared_side){page->other}, &console->message)
            : NULL;
    if (comparison)
        report_comparison(comparison, context, page->other, &output);
    else if (output.file && page->target.place == PLACE_GUIDE)
        report_guide(context, page->target.guide.session, &output, &console->message);
    else if (output.file && page->target.place == PLACE_FLEET && page->data)
        report_fleet(page->data, &console->workspace->prices, &output);
    else if (output.file && context->run)
        report_run(context, &output);
    else if (output.file)
        write_page(&output, context, page->target);
    console->workspace->shows_source = shows_source;
    if (console_end_file(console, &output, path))
        console_say(console, "Wrote %s", path);
    console_show(console);
}

void export_table(struct console *console, const char *path)
{
    const struct listing *shown = &console->view.listing;
    if (ends_with(path, ".html") || ends_with(path, ".htm")) {
        write_web_page(console, path);
        return;
    }
    if (!console_check(console,
                       shown->table || fail(&console->message,
                                            "this screen has no table; a name that ends in .html gives the report")))
        return;
    struct listing whole = {0};
    if (shown->table->unfolded)
        listing_open(&whole, shown->table->unfolded, shown->ordering, NULL, NULL, &console->message);
    const struct listing *listing = whole.table ? &whole : shown;
    struct output output = console_begin_file(console, path, format_of_file(path));
    if (output.file)
        write_listing(&output, listing, console->view.page->kind->name);
    if (console_end_file(console, &output, path))
        console_say(console, "Wrote %s row%s to %s", NUMBER(listing->n), plural((int64_t)listing->n), path);
    listing_close(&whole);
}
