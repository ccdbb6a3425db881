#include "guide/verify.h"

#include "spark/settings.h"

static int64_t measure(const struct comparison *comparison, const struct finding *finding)
{
    int64_t saved_ms = NONE;
    EACH (pair, comparison->pairs) {
        bool touched = false;
        for (size_t i = 0; pair->side[A] && pair->side[B] && i < pair->side[A]->stages.n; i++)
            touched = touched || ids_have(finding->stage_ids,
                                          comparison->analysis[A]->run->stages.at[pair->side[A]->stages.at[i]].id);
        if (touched)
            saved_ms = or_zero(saved_ms) - pair->delta_ms;
    }
    return saved_ms;
}

static bool in_force(const struct analysis *analysis, const struct conf *conf)
{
    bool found = setting_values_equal(conf->key, setting_text(analysis->run, 0, conf->key), conf->value);
    EACH (setting, analysis->run->settings)
        found = found || (setting_is_runtime(conf->key) && text_is(setting->key, conf->key) &&
                          setting_values_equal(conf->key, setting->value, conf->value));
    return found;
}

/* A new plan renames stages, so a finding of the rule that A did not have is taken for the same one. */
static const struct finding *survivor_of(const struct comparison *comparison, const struct rule *rule,
                                         const struct finding *now)
{
    EACH (later, comparison->diagnosis[B]->findings) {
        bool is_another = false;
        EACH (earlier, comparison->diagnosis[A]->findings)
            is_another |= earlier != now && earlier->rule == later->rule && text_is(earlier->subject, later->subject);
        if (later->rule == rule && !is_another)
            return later;
    }
    return NULL;
}

struct outcome_of_fix verify_fix(struct comparison *comparison, const struct chosen_fix *chosen,
                                 const struct finding *now)
{
    const struct finding *survivor = survivor_of(comparison, chosen->finding.rule, now);
    const char *figure = or_else(chosen->finding.figure, "not recorded");
    const char *rule = chosen->finding.rule->name;
    struct arena *arena = &comparison->arena;
    struct outcome_of_fix outcome = {TOOK_EFFECT, .measured_ms = measure(comparison, &chosen->finding)};
    const char *state = survivor
                            ? arena_printf(arena, "%s remains: %s, where it was %s.", rule, survivor->figure, figure)
                            : arena_printf(arena, "%s is gone; it was %s.", rule, figure);
    bool eased = survivor && (survivor->severity == SEVERITY_INFO && chosen->finding.severity > SEVERITY_INFO);
    if (survivor)
        outcome.seen = eased || chosen->fix.settings.n ? PARTLY : NO_EFFECT;
    outcome.evidence = chosen->fix.settings.n ? arena_printf(arena, "The settings are in force, and %s", state) : state;
    for (size_t i = 0; i < chosen->fix.settings.n; i++) {
        const struct conf *conf = &chosen->fix.settings.at[i];
        const char *value = setting_text(comparison->analysis[B]->run, 0, conf->key);
        if (in_force(comparison->analysis[B], conf))
            continue;
        bool other_value =
            !setting_values_equal(conf->key, value, setting_text(comparison->analysis[A]->run, 0, conf->key));
        /* A finding that is gone was cured in some other way. */
        outcome.seen = other_value || !survivor ? outcome.seen : NO_EFFECT;
        outcome.evidence = arena_printf(arena, "%s is %s%s, not %s; %s", conf->key, other_value ? "" : "still ",
                                        or_else(value, "unset"), conf->value, state);
    }
    if (!survivor && comparison->diagnosis[B]->failures.cause && !comparison->diagnosis[A]->failures.cause)
        outcome = (struct outcome_of_fix){PARTLY, "The rerun failed, so the log cannot tell.", NONE};
    return outcome;
}
