/* http.h - one GET, as the curl command would make it. */
#pragma once

#include "remote/remote.h"

#include <stdio.h>

struct http_request {
    const struct remote *remote;
    const char *url, *login;
    const char *what; /* for the progress */
    const struct progress *progress;
    FILE *body;
    int64_t most_bytes; /* or NONE */
    bool is_anonymous;  /* it carries no token or header, unless it is to the server of the config file */

    /* The answer. */
    long status;
    int64_t bytes;
    char head[8];    /* of the body */
    char *final_url; /* after redirects; the caller frees it */
};

/* True if the server answered 200 in full. Credentials go only to the origin of `url`. */
bool http_get(struct http_request *request, struct error *err);
/* "https://host:443", or NULL. The caller frees it. */
char *origin_of(const char *url);
