// Package web is the task `http`.
package web

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/link"
)

// The values of event.code.
const (
	codeRequest  = "http-request"
	codeStatus   = "http-status"
	codeResponse = "http-response"
)

type properties struct {
	spec.Secrecy
	URL          string            `is:"secret" doc:"The address, which starts with https:// or http://."`
	Method       *string           `choices:"GET,HEAD,POST,PUT,PATCH,DELETE,OPTIONS" doc:"By default POST if there is a body, and otherwise GET."`
	Query        map[string]string `is:"secret" doc:"Values to add to the address. They are escaped for you."`
	Headers      map[string]string `is:"secret" doc:"Headers to send."`
	Body         *string           `is:"secret" doc:"Text to send, as UTF-8."`
	BodyFile     *spec.Path        `doc:"A file to send as the body."`
	User         *string           `is:"secret" doc:"The user, for basic authentication."`
	Password     *string           `is:"secret,password" doc:"That user's password."`
	Token        *string           `is:"secret,password" doc:"A bearer token."`
	Response     spec.Variable     `is:"optional" doc:"A variable that takes the response's body, less its last line break, up to 16 MiB."`
	ResponseFile *spec.Path        `is:"target" doc:"A file that takes the response's body, whole or not at all."`
	Status       spec.Variable     `is:"optional" doc:"An int variable that takes the status code."`
	OkCodes      []int64           `doc:"The status codes that mean success; by default 200 to 299."`
	link.Trust
	link.Patience
}

// Extensions returns the task.
func Extensions() []plugin.Extension {
	return []plugin.Extension{plugin.NewTask(spec.Def[properties]{
		About: spec.About{Name: "http", Doc: "Sends one HTTP request."},
		Check: check,
	}, run)}
}

func check(p *properties, c spec.Checker) {
	p.Check(c)
	if _, err := p.address(); err != nil && c.Known("url") {
		c.Errorf("url", urlRemedy, "%v", err)
	}
	for _, pair := range [][2]string{{"body", "body_file"}, {"response", "response_file"}, {"user", "token"}} {
		if c.Given(pair[0]) && c.Given(pair[1]) {
			c.Errorf(pair[1], "keep one of them", "%s and %s exclude each other", pair[0], pair[1])
		}
	}
	if c.Given("password") && !c.Given("user") {
		c.Errorf("password", "add user, or give a bearer token as token", "this password has no user")
	}
	if c.Given("ok_codes") && c.Known("ok_codes") && len(p.OkCodes) == 0 {
		c.Errorf("ok_codes", "list at least one, as in ok_codes = [200]", "with no status that means success, the task always fails")
	}
	if i := slices.IndexFunc(p.OkCodes, func(code int64) bool { return code < 200 || code > 599 }); i >= 0 {
		c.Errorf("ok_codes", "list codes from 200 to 599", "no response ends with the status %d", p.OkCodes[i])
	}
	if name := p.Status.Ref.Name; name != "" && p.Status.Type.Kind != types.Int {
		c.Errorf("status", "declare "+name+" as an int", "a status is an int, but %s is of type %s", name, p.Status.Type)
	}
	if name := p.Response.Ref.Name; name != "" && len(p.Secrets()) > 0 && !p.Response.Type.Secret {
		c.Errorf("response", "declare "+name+" as a secret, or use response_file",
			"the server is given a secret, so its response could hold one, but %s is of type %s", name, p.Response.Type)
	}
}

// Validate sends nothing, since any request may change something.
func (p *properties) Validate(v plugin.Validation) error {
	if p.ResponseFile != nil {
		v.Makes(plugin.FilesAt(*p.ResponseFile))
	}
	_, badAddress := p.address()
	_, badTrust := p.TLSConfig("")
	err := errors.Join(badAddress, badTrust)
	if p.BodyFile != nil {
		err = errors.Join(err, link.NeedFile(*p.BodyFile))
	}
	if err != nil {
		return err
	}
	return plugin.NotChecked("the request is not sent, since it could change something")
}

func run(c plugin.TaskContext, p *properties) error {
	conversation := p.Open(c)
	defer conversation.Close()
	secrets := p.mask(c)
	code := codeRequest
	if u, err := p.address(); err == nil {
		reads := p.method() == http.MethodGet || p.method() == http.MethodHead
		c.Touch(spec.Connection{}, event.Dataset{Kind: event.Remote, Name: secrets.Replace(bare(u)), Written: !reads})
	}
	if p.BodyFile != nil {
		plugin.ReadsFile(c, *p.BodyFile)
	}
	response, err := p.send(conversation)
	if err == nil {
		defer response.Body.Close()
		code, err = p.receive(c, response, secrets)
	}
	switch {
	case err == nil:
		return nil
	case c.Err() != nil:
		return context.Cause(c)
	}
	return plugin.Errorf(code, "%s", secrets.Replace(p.shown()+": "+conversation.Explain(err).Error()))
}

func (p *properties) send(conversation *link.Link) (*http.Response, error) {
	config, err := p.TLSConfig("")
	if err != nil {
		return nil, err
	}
	request, err := p.request(conversation)
	if err != nil {
		return nil, err
	}
	client := http.Client{CheckRedirect: p.redirect, Transport: &http.Transport{
		Proxy:           http.ProxyFromEnvironment,
		TLSClientConfig: config,
		// A .gz file that is served with Content-Encoding must stay one.
		DisableCompression: true,
		DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			return conversation.Dial(network, address)
		},
	}}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // the rest repeats the address, with its query
	}
	return response, err
}

const maxRedirects = 10

// harmlessHeaders go along to another server. Any other could be a credential.
var harmlessHeaders = []string{"Accept", "Accept-Language", "Content-Type", "Range", "User-Agent"}

func (p *properties) redirect(next *http.Request, via []*http.Request) error {
	status, last := next.Response.StatusCode, via[len(via)-1]
	switch {
	case p.accepts(status):
		return http.ErrUseLastResponse
	case next.Method != last.Method && status != http.StatusSeeOther:
		// Following would drop the body, and then report success.
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return errors.New("the server redirected more than 10 times; give the final address as url")
	case last.URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("the server redirected from https to an address without TLS; if that is safe, give it as url")
	}
	elsewhere := func(r *http.Request) bool { return !sameServer(via[0].URL, r.URL) }
	if !elsewhere(next) && !slices.ContainsFunc(via, elsewhere) {
		return nil
	}
	if p.Body != nil && next.ContentLength > 0 && len(p.Secrets()) > 0 {
		return errors.New("the server redirected to " + next.URL.Host + ", and the body could hold a secret; if you trust that server, give its address as url")
	}
	maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return !slices.Contains(harmlessHeaders, name) })
	return nil
}

// sameServer also holds of a move from http to https on the usual ports.
func sameServer(from, to *url.URL) bool { return strings.EqualFold(from.Host, to.Host) }

func (p *properties) accepts(status int) bool {
	if p.OkCodes == nil {
		return status/100 == 2
	}
	return slices.Contains(p.OkCodes, int64(status))
}
