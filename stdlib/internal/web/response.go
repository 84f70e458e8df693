package web

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
)

const (
	maxResponse  = 16 << 20 // bytes in `response`
	excerptRead  = 64 << 10 // bytes searched for secrets, so that none is cut in two and missed
	excerptShown = 300      // characters
)

// receive returns, with an error, its code.
func (p *properties) receive(c plugin.Context, response *http.Response, secrets *strings.Replacer) (string, error) {
	if !p.accepts(response.StatusCode) {
		return codeStatus, refusal(response, secrets)
	}
	if p.Status.Ref.Name != "" {
		c.Assign(p.Status.Ref, types.Value{Int: int64(response.StatusCode)})
	}
	if p.Response.Ref.Name != "" {
		return codeResponse, p.assign(c, response)
	}
	var err error
	target := io.Discard
	if p.ResponseFile != nil {
		target, err = c.CreateFile(plugin.FileOptions{Path: *p.ResponseFile})
	}
	if err == nil {
		_, err = io.Copy(target, response.Body)
	}
	return codeResponse, err
}

func (p *properties) assign(c plugin.Context, response *http.Response) error {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse+1))
	if err != nil {
		return err
	}
	if len(body) > maxResponse {
		return fmt.Errorf("the body is longer than the %d MiB that `response` takes; use response_file", maxResponse>>20)
	}
	value, err := valueOf(body, response.Header.Get("Content-Type"), p.Response.Type)
	if err != nil {
		return fmt.Errorf("the body does not fit %s: %w", p.Response.Ref.Name, err)
	}
	c.Assign(p.Response.Ref, value)
	return nil
}

func valueOf(body []byte, contentType string, t types.Type) (types.Value, error) {
	if t.Kind == types.Bytes {
		return types.Value{Str: string(body)}, nil
	}
	// UTF-8 is not decoded: that would replace the bad bytes that Parse refuses.
	charset := encoding.Nop
	_, parameters, _ := mime.ParseMediaType(contentType)
	if parameters["charset"] != "" {
		named, err := htmlindex.Get(parameters["charset"])
		if err != nil {
			return types.Value{}, fmt.Errorf("its charset %q is unknown; use response_file", parameters["charset"])
		}
		if named != unicode.UTF8 {
			charset = named
		}
	}
	decoded, _, err := transform.String(charset.NewDecoder(), string(body))
	if err != nil {
		return types.Value{}, err
	}
	if strings.ContainsRune(decoded, utf8.RuneError) {
		if again, err := charset.NewEncoder().String(decoded); err != nil || again != string(body) {
			return types.Value{}, fmt.Errorf("it has bytes that are not valid in its charset %q; use response_file", parameters["charset"])
		}
	}
	decoded, ended := strings.CutSuffix(strings.TrimPrefix(decoded, "\uFEFF"), "\n")
	if ended {
		decoded = strings.TrimSuffix(decoded, "\r")
	}
	return convert.Parse(decoded, t)
}

func refusal(response *http.Response, secrets *strings.Replacer) error {
	message := fmt.Sprintf("the server answered %s, which is not in ok_codes", strings.ToValidUTF8(response.Status, "\uFFFD"))
	if target, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		message += "; it points to " + bare(target) + ", so give that as url"
	}
	start, _ := io.ReadAll(io.LimitReader(response.Body, excerptRead)) // the status matters more
	excerpt := []rune(strings.Join(strings.Fields(secrets.Replace(string(start))), " "))
	if len(excerpt) > excerptShown {
		excerpt = append(excerpt[:excerptShown], '…')
	}
	if len(excerpt) == 0 {
		return fmt.Errorf("%s", message)
	}
	return fmt.Errorf("%s; its body starts: %s", message, string(excerpt))
}

// mask hides the request's secrets in the forms in which a server could send them back.
func (p *properties) mask(c plugin.Context) *strings.Replacer {
	secrets := []string{text(p.Password), text(p.Token)}
	basic := func(user, password string) {
		secrets = append(secrets, password, base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
	}
	if p.User != nil {
		basic(*p.User, text(p.Password))
	}
	if u, err := p.address(); err == nil && u.User != nil {
		password, _ := u.User.Password()
		basic(u.User.Username(), password)
	}
	for _, e := range p.Secrets() {
		if value, err := c.Eval(e); err == nil { // else it is in a branch not taken
			secrets = append(secrets, value.Str)
		}
	}
	// An address that is a secret, as a webhook's is, is never shown whole, so its parts must be hidden.
	if u, err := p.address(); err == nil && slices.Contains(secrets, p.URL) && len(u.Path) > 1 {
		secrets = append(secrets, u.Path[1:], u.RawQuery)
	}
	var forms, pairs []string
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); secret != "" {
			quoted, _ := json.Marshal(secret) // a string always can be
			escaped := url.QueryEscape(secret)
			forms = append(forms, secret, string(quoted[1:len(quoted)-1]), escaped, strings.ReplaceAll(escaped, "+", "%20"))
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, form := range forms {
		pairs = append(pairs, form, "***")
	}
	return strings.NewReplacer(pairs...)
}
