/* Completions for bash and zsh. */
#include "cli/usage.h"

#include "base/assets.h"

static void print_assets(FILE *out, const char *folder)
{
    for (size_t i = 0; i < asset_count; i++) {
        if (starts_with(assets[i].path, folder)) {
            const char *name = base_name(assets[i].path);
            fprintf(out, " %.*s", (int)strcspn(name, "."), name);
        }
    }
}

/* The words to offer, separated by spaces. */
static void print_words(FILE *out, enum completion completion, const char *choices)
{
    if (completion == COMPLETE_THEMES)
        print_assets(out, "themes/");
    if (completion == COMPLETE_TOPICS)
        print_assets(out, "help/");
    for (; completion == COMPLETE_CHOICES && *choices; choices++)
        fputc(*choices == '|' ? ' ' : *choices, out);
}

static void print_command_names(FILE *out, const char *separator)
{
    for (size_t i = 1; i < commands.n; i++)
        fprintf(out, "%s%s", i > 1 ? separator : "", commands.at[i].name);
}

static void print_bash_offer(FILE *out, enum completion completion, const char *choices)
{
    fputs("words='", out);
    print_words(out, completion, choices);
    fprintf(out, "' files=%s", completion == COMPLETE_FILES ? "yes" : "''");
}

void print_bash_completion(FILE *out)
{
    fputs("# Completes sparktop's commands and options in bash.\n"
          "_sparktop() {\n"
          "    local word=$2 before=$3 command='' options words files each\n"
          "    for each in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
          "        case $each in ",
          out);
    print_command_names(out, " | ");
    fputs(") command=${command:-$each} ;; esac\n    done\n    case $command in\n", out);
    EACH (command, commands) {
        fprintf(out, "    '%s') options='", command->name);
        for (enum option_id option = 0; option < OPTION_COUNT; option++)
            if (options_have(command->options | TAKEN_BY_ALL, option))
                fprintf(out, " %s", option_spelling(option).text);
        fputs("' ", out);
        print_bash_offer(out, command->completion, command->operands);
        fputs(" ;;\n", out);
    }
    fputs("    esac\n    [[ $command ]] || words='", out);
    print_command_names(out, " ");
    fputs("'\n    [[ $word != -* ]] || words=$options files=''\n    case $before in\n", out);
    for (enum option_id option = 0; option < OPTION_COUNT; option++) {
        if (option_table[option].value) {
            fprintf(out, "    %s) ", option_spelling(option).text);
            print_bash_offer(out, option_table[option].completion, option_table[option].value);
            fputs(" ;;\n", out);
        }
    }
    fputs("    esac\n"
          "    COMPREPLY=()\n"
          "    while IFS= read -r each; do COMPREPLY+=(\"$each\"); done < <(\n"
          "        compgen -W \"$words\" -- \"$word\"\n"
          "        [[ ! $files ]] || compgen -f -- \"$word\"\n"
          "    )\n"
          "}\n"
          "complete -o filenames -F _sparktop sparktop\n",
          out);
}

/* Inside single quotes, and inside the brackets or after the colon that zsh gives a meaning to. */
static void print_zsh_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", out);
        else
            fprintf(out, strchr("[]:\\", *text) ? "\\%c" : "%c", *text);
    }
}

static void print_zsh_offer(FILE *out, enum completion completion, const char *choices)
{
    if (completion == COMPLETE_FILES || completion == COMPLETE_NOTHING) {
        fputs(completion == COMPLETE_FILES ? "_files" : " ", out);
        return;
    }
    fputc('(', out);
    print_words(out, completion, choices);
    fputc(')', out);
}

static void print_zsh_command(FILE *out, const struct command *command)
{
    fprintf(out, "'%s') _arguments -S", command->name);
    for (enum option_id option = 0; option < OPTION_COUNT; option++) {
        const struct option_info *info = &option_table[option];
        if (!options_have(command->options | TAKEN_BY_ALL, option))
            continue;
        fprintf(out, " \\\n    '%s%s[", info->repeats ? "*" : "", option_spelling(option).text);
        print_zsh_text(out, info->help);
        fputc(']', out);
        if (info->value) {
            fprintf(out, ":%s:", info->value);
            print_zsh_offer(out, info->completion, info->value);
        }
        fputc('\'', out);
    }
    if (*command->name) {
        fprintf(out, " \\\n    '1: :(%s)' '*: :", command->name);
        print_zsh_offer(out, command->completion, command->operands);
        fputs("' ;;\n", out);
    } else {
        fputs(" \\\n    '1: :{_describe command known; _files}' '*: :_files' ;;\n", out);
    }
}

void print_zsh_completion(FILE *out)
{
    fputs("#compdef sparktop\nlocal -a known=(\n", out);
    for (size_t i = 1; i < commands.n; i++) {
        fprintf(out, "    '%s:", commands.at[i].name);
        print_zsh_text(out, commands.at[i].summary);
        fputs("'\n", out);
    }
    fputs(")\nlocal -a before=(${words[2,CURRENT-1]})\ncase ${before[(r)(", out);
    print_command_names(out, "|");
    fputs(")]} in\n", out);
    EACH (command, commands)
        print_zsh_command(out, command);
    fputs("esac\n", out);
}
