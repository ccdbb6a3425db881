#include "cli/usage.h"

enum status run_generate(struct cli *cli, struct error *err)
{
    (void)err;
    const char *kind = cli_operand(cli, 0);
    if (text_is(kind, "man"))
        print_man_page(stdout);
    else if (text_is(kind, "bash"))
        print_bash_completion(stdout);
    else
        print_zsh_completion(stdout);
    return STATUS_DONE;
}
