package openlineage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

// transport delivers an event. Its errors repeat neither a URL nor an answer, for either may hold a key.
type transport struct {
	send func(ctx context.Context, event []byte) error
	// lanes is how many events may be under way at once.
	lanes int
}

func variable(name string) string { return strings.TrimSpace(os.Getenv("OPENLINEAGE_" + name)) }

// transportFromEnvironment reads the variables as OpenLineage's own clients do. It gives nil if they ask for none.
func transportFromEnvironment() (*transport, error) {
	const prefix = "_TRANSPORT__"
	switch kind := strings.ToLower(variable(prefix + "TYPE")); {
	case strings.EqualFold(variable("DISABLED"), "true"), kind == "noop", kind == "" && variable("URL") == "":
		return nil, nil
	case kind == "":
		return overHTTP("URL", variable("ENDPOINT"), variable("API_KEY"))
	case kind == "http":
		return overHTTP(prefix+"URL", variable(prefix+"ENDPOINT"), cmp.Or(variable(prefix+"AUTH__API_KEY"), variable(prefix+"AUTH__APIKEY")))
	case kind == "file":
		return toFile(cmp.Or(variable(prefix+"LOCATION"), variable(prefix+"LOG_FILE_PATH")))
	}
	return nil, errors.New("OPENLINEAGE__TRANSPORT__TYPE names a transport that pkgrun lacks; give http or file")
}

func toFile(path string) (*transport, error) {
	if path == "" {
		return nil, errors.New("the file transport has no file; set OPENLINEAGE__TRANSPORT__LOCATION")
	}
	return &transport{lanes: 1, send: func(_ context.Context, event []byte) error {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		_, err = file.Write(append(event, '\n')) // in one write, for runs may share the file
		return errors.Join(err, file.Close())
	}}, nil
}

func overHTTP(urlVariable, endpoint, key string) (*transport, error) {
	const lanes, patience = 4, 5 * time.Second
	target, err := url.Parse(variable(urlVariable))
	if err == nil {
		target, err = target.Parse(cmp.Or(endpoint, "api/v1/lineage"))
	}
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, fmt.Errorf("OPENLINEAGE_%s and the endpoint make no URL; start it with http:// or https://", urlVariable)
	}
	client := &http.Client{
		Timeout:   patience,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: lanes},
		// Most redirects would turn the POST into a GET, which succeeds and delivers nothing.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &transport{lanes: lanes, send: func(ctx context.Context, event []byte) error {
		status, err := post(ctx, client, target.String(), key, event)
		if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
			time.Sleep(50 * time.Millisecond)
			status, err = post(ctx, client, target.String(), key, event)
		}
		if failure, ok := errors.AsType[*url.Error](err); ok {
			if err = failure.Err; failure.Timeout() {
				err = errLate
			}
		} else if err == nil && status >= http.StatusMultipleChoices {
			err = fmt.Errorf("it answered %d", status)
		}
		return err
	}}, nil
}

func post(ctx context.Context, client *http.Client, target, key string, event []byte) (status int, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(event))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 1<<16) // so that the connection serves again
	return response.StatusCode, nil
}
