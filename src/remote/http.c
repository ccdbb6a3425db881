#include "remote/http.h"

#include <curl/curl.h>
#include <errno.h>

enum { MOST_REDIRECTS = 10, MOST_CONNECT_MS = 20000 };
enum {
    HTTP_OK = 200,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_PROXY_LOGIN = 407,
    HTTP_SERVER_ERROR = 500
};

struct transfer {
    struct http_request *request;
    CURL *curl;
    int write_error; /* errno */
};

char *origin_of(const char *url)
{
    CURLU *parsed = curl_url();
    char *parts[3] = {0};
    bool ok = url && !curl_url_set(parsed, CURLUPART_URL, url, 0) &&
              !curl_url_get(parsed, CURLUPART_SCHEME, &parts[0], 0) &&
              !curl_url_get(parsed, CURLUPART_HOST, &parts[1], 0) &&
              !curl_url_get(parsed, CURLUPART_PORT, &parts[2], CURLU_DEFAULT_PORT);
    char *origin = ok ? xprintf("%s://%s:%s", parts[0], parts[1], parts[2]) : NULL;
    EACH_OF (part, parts)
        curl_free(*part);
    curl_url_cleanup(parsed);
    return origin;
}

static bool same_origin(const char *a, const char *b)
{
    char *first = origin_of(a);
    char *second = origin_of(b);
    bool same = first && text_is(first, second);
    free(first);
    free(second);
    return same;
}

static size_t take_bytes(const char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    struct http_request *request = transfer->request;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &request->status);
    if (request->status != HTTP_OK)
        return size * count;
    if (request->bytes < (int64_t)sizeof request->head - 1)
        memcpy(request->head + request->bytes, bytes,
               MIN(size * count, sizeof request->head - 1 - (size_t)request->bytes));
    request->bytes += (int64_t)(size * count);
    if (known(request->most_bytes) && request->bytes > request->most_bytes)
        transfer->write_error = EFBIG;
    else if (fwrite(bytes, size, count, request->body) != count)
        transfer->write_error = errno;
    return transfer->write_error ? 0 : size * count;
}

static int report(void *context, curl_off_t total, curl_off_t done, curl_off_t to_send, curl_off_t sent)
{
    (void)to_send, (void)sent;
    const struct http_request *request = context;
    char what[128];
    snprintf(what, sizeof what, "%s: %s", request->what, done ? BYTES(done) : "waiting for the server");
    return !progress_step(request->progress, what, done, total > 0 ? total : NONE);
}

/* The config file's are for its own server, if it names one. */
static struct curl_slist *secret_headers(const struct http_request *request)
{
    const struct remote *remote = request->remote;
    bool is_own = same_origin(remote->server, request->url);
    bool configured = !remote->server || is_own;
    if (request->is_anonymous && !is_own)
        return NULL;
    const char *token = or_else(getenv("SPARKTOP_TOKEN"), configured ? remote->token : NULL);
    const char *header = or_else(getenv("SPARKTOP_HEADER"), configured ? remote->header : NULL);
    struct curl_slist *headers = header ? curl_slist_append(NULL, header) : NULL;
    if (token) {
        char *bearer = xprintf("Authorization: Bearer %s", token);
        headers = curl_slist_append(headers, bearer);
        free(bearer);
    }
    return headers;
}

static void set_options(struct transfer *transfer)
{
    CURL *curl = transfer->curl;
    long timeout_ms = (long)remote_timeout_ms(transfer->request->remote);
    /* libcurl reads the proxy variables itself, and leaves these to the command. */
    const char *bundle = or_else(getenv("CURL_CA_BUNDLE"), getenv("SSL_CERT_FILE"));
    if (or_else(bundle, NULL))
        curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
    if (or_else(getenv("SSL_CERT_DIR"), NULL))
        curl_easy_setopt(curl, CURLOPT_CAPATH, getenv("SSL_CERT_DIR"));
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "sparktop");
    curl_easy_setopt(curl, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
    curl_easy_setopt(curl, CURLOPT_COOKIEFILE, "");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, MIN(timeout_ms, (long)MOST_CONNECT_MS));
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, MAX(timeout_ms / SECOND_MS, 1L));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer->request);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

/* Kerberos is used when the server asks for it, which needs a login of no name in place of .netrc's. */
static CURLcode perform(struct transfer *transfer, const char *url, struct curl_slist *headers)
{
    CURL *curl = transfer->curl;
    bool trusted = same_origin(url, transfer->request->url);
    long offered = 0;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, trusted ? headers : NULL);
    curl_easy_setopt(curl, CURLOPT_USERPWD, trusted ? transfer->request->login : NULL);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BASIC);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer->request->status);
    curl_easy_getinfo(curl, CURLINFO_HTTPAUTH_AVAIL, &offered);
    if (code || transfer->request->status != HTTP_UNAUTHORIZED || !((unsigned long)offered & CURLAUTH_NEGOTIATE) ||
        !trusted)
        return code;
    curl_easy_setopt(curl, CURLOPT_USERPWD, ":");
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
    code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer->request->status);
    return code == CURLE_AUTH_ERROR ? CURLE_OK : code;
}

static bool explain_status(const struct transfer *transfer, const char *origin, struct error *err)
{
    long status = transfer->request->status;
    long offered = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_HTTPAUTH_AVAIL, &offered);
    if (status == HTTP_UNAUTHORIZED && ((unsigned long)offered & CURLAUTH_NEGOTIATE))
        return fail(err, "%s wants a Kerberos ticket (401); run kinit, and try again", origin);
    if (status == HTTP_UNAUTHORIZED)
        return fail(err, "%s wants a login (401); put one in ~/.netrc, or set SPARKTOP_TOKEN or SPARKTOP_HEADER",
                    origin);
    if (status == HTTP_FORBIDDEN)
        return fail(
            err,
            "%s refused access (403); your user may be missing from spark.ui.view.acls, or your token may have expired",
            origin);
    if (status == HTTP_PROXY_LOGIN)
        return fail(err, "your proxy wants a login (407); put one in its address in https_proxy or http_proxy");
    if (status == HTTP_NOT_FOUND)
        return fail(err, "%s has no such page (404)", origin);
    return fail(err,
                status >= HTTP_SERVER_ERROR ? "%s failed on its side (%ld); try again, or ask who runs it"
                                            : "%s answered with status %ld",
                origin, status);
}

static bool explain_failure(const struct transfer *transfer, CURLcode code, const char *origin, struct error *err)
{
    const struct http_request *request = transfer->request;
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return fail_cancelled(err);
    if (transfer->write_error)
        return fail(err, "cannot keep what %s sent: %s", origin, strerror(transfer->write_error));
    if (code == CURLE_OPERATION_TIMEDOUT)
        return fail(err, "%s timed out after sending %s; history.timeout in the config file allows longer", origin,
                    BYTES(request->bytes));
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        return fail(err, "the certificate of %s could not be verified; set CURL_CA_BUNDLE to your company's CA file",
                    origin);
    if (code == CURLE_TOO_MANY_REDIRECTS)
        return fail(
            err,
            "%s redirects without end, as a login that needs a browser does; set SPARKTOP_TOKEN or SPARKTOP_HEADER",
            origin);
    if (code && (request->bytes || code == CURLE_PARTIAL_FILE))
        return fail(err, "the download from %s was cut short after %s; try again", origin, BYTES(request->bytes));
    return code ? fail(err, "cannot reach %s: %s", origin, curl_easy_strerror(code))
                : explain_status(transfer, origin, err);
}

/* Redirects are followed here, since libcurl would send a header of the user's own on to any host. */
bool http_get(struct http_request *request, struct error *err)
{
    struct transfer transfer = {request, curl_easy_init()};
    if (!transfer.curl)
        return fail(err, "libcurl could not be started");
    struct curl_slist *headers = secret_headers(request);
    CURLcode code = CURLE_OK;
    char *next = NULL;
    set_options(&transfer);
    request->final_url = xstrdup(request->url);
    for (int redirects = 0; !(code = perform(&transfer, request->final_url, headers)) &&
                            !curl_easy_getinfo(transfer.curl, CURLINFO_REDIRECT_URL, &next) && next;
         redirects++) {
        if (redirects == MOST_REDIRECTS) {
            code = CURLE_TOO_MANY_REDIRECTS;
            break;
        }
        free(request->final_url);
        request->final_url = xstrdup(next);
    }
    if (!code && fflush(request->body) != 0)
        transfer.write_error = errno;
    char *origin = origin_of(request->final_url);
    bool ok = (!code && !transfer.write_error && request->status == HTTP_OK) ||
              explain_failure(&transfer, code, or_else(origin, "the server"), err);
    free(origin);
    curl_slist_free_all(headers);
    curl_easy_cleanup(transfer.curl);
    return ok;
}
