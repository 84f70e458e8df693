package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"pkgflow/stdlib/internal/link"
)

const urlRemedy = `write one like "https://example.com/rates", and put values in query`

// address does not quote the url in its errors, since it may be a secret.
func (p *properties) address() (*url.URL, error) {
	u, err := url.Parse(p.URL)
	switch {
	case err != nil:
		return nil, errors.New("the url is malformed")
	case u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("the url does not start with https:// or http:// and a host")
	case strings.Contains(u.RawQuery, " "):
		return nil, errors.New("the url has a space after its ?")
	}
	values := url.Values{}
	for name, value := range p.Query {
		values.Set(name, value)
	}
	if u.RawQuery != "" && len(values) > 0 {
		u.RawQuery += "&"
	}
	// Every server reads %20 as a space; not all read + so.
	u.RawQuery += strings.ReplaceAll(values.Encode(), "+", "%20")
	return u, nil
}

func (p *properties) method() string {
	switch {
	case p.Method != nil:
		return *p.Method
	case p.Body != nil || p.BodyFile != nil:
		return http.MethodPost
	}
	return http.MethodGet
}

// shown names the request in messages, without the query and the user, where keys are kept.
func (p *properties) shown() string {
	u, err := p.address()
	if err != nil {
		return p.method()
	}
	return p.method() + " " + bare(u)
}

func bare(u *url.URL) string { return u.Scheme + "://" + u.Host + u.Path }

func (p *properties) request(ctx context.Context) (*http.Request, error) {
	u, err := p.address()
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, urlRemedy)
	}
	var body io.Reader
	if p.Body != nil {
		body = strings.NewReader(*p.Body)
	}
	request, err := http.NewRequestWithContext(ctx, p.method(), u.String(), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "pkgflow")
	if p.Body != nil {
		request.Header.Set("Content-Type", "text/plain; charset=utf-8")
	} else if p.BodyFile != nil {
		request.Header.Set("Content-Type", "application/octet-stream")
	}
	for name, value := range p.Headers {
		if strings.ContainsAny(value, "\r\n") {
			return nil, fmt.Errorf("the header %s has a line break; take it out, as trim() does at the ends", name)
		}
		request.Header.Set(name, value)
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	if err := p.authorize(request); err != nil {
		return nil, err
	}
	if p.BodyFile != nil {
		err = p.attachFile(request)
	}
	return request, err
}

func (p *properties) authorize(request *http.Request) error {
	switch {
	case p.User == nil && p.Token == nil:
	case request.Header.Get("Authorization") != "":
		return errors.New("the header Authorization excludes user and token; keep one of them")
	case p.Token != nil && strings.ContainsAny(*p.Token, "\r\n"):
		return errors.New("the token has a line break; take it out, as trim() does at the ends")
	case p.Token != nil:
		request.Header.Set("Authorization", "Bearer "+*p.Token)
	case strings.Contains(*p.User, ":"):
		return errors.New("basic authentication cannot carry a user with a colon; give the password as password")
	default:
		request.SetBasicAuth(*p.User, text(p.Password))
	}
	return nil
}

func (p *properties) attachFile(request *http.Request) (err error) {
	request.GetBody = func() (io.ReadCloser, error) {
		file, size, err := link.OpenFile(*p.BodyFile)
		if err != nil {
			return nil, fmt.Errorf("body_file: %w", err)
		}
		if request.ContentLength = size; size == 0 {
			return http.NoBody, file.Close()
		}
		return file, nil
	}
	request.Body, err = request.GetBody()
	return err
}

func text(optional *string) string {
	if optional == nil {
		return ""
	}
	return *optional
}
