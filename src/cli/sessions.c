#include "cli/commands.h"
#include "launch/trials.h"
#include "pages/guide.h"

enum session_action { EXPORT, PRINT_FLAGS, PRINT_DEFAULTS, RENAME, DELETE, NO_SUCH_ACTION };

static enum session_action action_named(const char *word)
{
    static const char *const names[NO_SUCH_ACTION] = {"export", "flags", "defaults", "rename", "delete"};
    enum session_action action = 0;
    while (action < NO_SUCH_ACTION && !text_is(word, names[action]))
        action++;
    return action;
}

static bool print_settings(struct workspace *workspace, const struct session *session, bool as_flags,
                           struct arena *arena, struct error *err)
{
    struct target last = session_target(session);
    struct context *context = last.run ? workspace_context(workspace, last.run, err) : NULL;
    struct tuning tuning;
    if (!context || !round_open(context, session->id, &tuning, arena, err))
        return last.run ? false : fail(err, "the session's last run was forgotten");
    struct buffer text = {0};
    trial_vec trials = session_trials(workspace, session, arena);
    struct confs best = trials.n ? best_trial(&trials)->settings : (struct confs){0};
    (as_flags ? advice_add_flags : advice_add_defaults)(
        &text, confs_joined(best, tuning_plan(&tuning, context->analysis).settings, arena));
    vec_free(&trials);
    fputs(buffer_finish(&text, arena), stdout);
    return true;
}

static bool act(struct cli *cli, enum session_action action, const struct session *session, struct arena *arena,
                struct error *err)
{
    if (action == RENAME)
        return store_rename_session(cli->store, session->id, cli_operand(cli, 2), err);
    if (action == DELETE)
        return cli_confirm(cli, OPTION_FORCE, arena_printf(arena, "Delete session %s, with its notes?", session->name),
                           err) &&
               store_delete_session(cli->store, session->id, err);
    if (action != EXPORT)
        return print_settings(&cli->workspace, session, action == PRINT_FLAGS, arena, err);
    struct output output = cli_output(cli);
    if (is_for_programs(output.format))
        return fail(err, "a write-up is markdown or text");
    output.format = cli_option(cli, OPTION_FORMAT) ? output.format : FORMAT_MARKDOWN;
    struct doc *doc = doc_new(arena, output_width(&output));
    add_write_up(doc, &cli->workspace, session);
    write_doc(&output, doc);
    return true;
}

enum status run_sessions(struct cli *cli, struct error *err)
{
    const char *word = cli_operand(cli, 0);
    enum session_action action = action_named(word);
    if (word && (action == NO_SUCH_ACTION || cli->arguments.operands.n != (action == RENAME ? 3U : 2U)))
        return status_of(fail(err, "sessions takes export, flags, defaults or delete with a NAME, or rename NAME NEW"));
    struct workspace *workspace = cli_workspace(cli, err);
    if (!workspace)
        return STATUS_ERROR;
    struct context *bare = workspace_context(workspace, 0, err);
    if (!word) {
        struct output output = cli_output(cli);
        write_page(&output, bare, TARGET(PLACE_SESSIONS));
        return STATUS_DONE;
    }
    struct sessions sessions = {0};
    int64_t id = store_session_named(workspace->store, cli_operand(cli, 1));
    if (known(id) && !store_sessions(workspace->store, id, &bare->arena, &sessions, err))
        return STATUS_ERROR;
    return status_of(sessions.n
                         ? act(cli, action, sessions.at, &bare->arena, err)
                         : fail(err, "there is no session %s; `sparktop sessions` lists them", cli_operand(cli, 1)));
}
