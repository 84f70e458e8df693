package cli

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/ui"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/plugin"
)

type uiCommand struct {
	Listen    string   `default:"127.0.0.1:8470" placeholder:"HOST:PORT" help:"Where to serve the page; 127.0.0.1:8470 by default. Port 0 takes a free one. Any address but loopback needs a token."`
	Host      []string `placeholder:"NAME" help:"Answer to this host name too, such as a proxy's. It needs a token. May be repeated."`
	TokenFile string   `placeholder:"FILE" help:"Ask visitors for the token in this file, in place of PKG_UI_TOKEN or one that is drawn and printed."`
	stateFlag
}

func (c *uiCommand) execute(registry *plugin.Registry) int {
	complain := func(err error) { fmt.Fprintln(os.Stderr, "pkgrun:", console.Escape(err.Error())) }
	token, err := c.token()
	if err == nil {
		err = c.checkAddresses()
	}
	if err != nil {
		complain(err)
		return runUsage
	}
	return c.consult(func(ctx context.Context, store *catalog.Catalog) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		server, err := ui.Listen(ui.Options{Address: c.Listen, Hosts: c.Host, Token: token, Complain: complain})
		if err != nil {
			return fmt.Errorf("cannot serve the page: %w; choose another address with --listen, or port 0 for a free one", err)
		}
		if server.Public {
			fmt.Fprintln(os.Stderr, "pkgrun: other machines can reach this page, over plain HTTP; on a network that you do not trust, use a tunnel or a proxy with TLS")
		}
		if server.Token != token {
			fmt.Println("Token:", server.Token)
		}
		fmt.Println("Serving", server.URL)
		return server.Serve(ctx, ui.NewSite(store, registry.Catalog()))
	})
}

func (c *uiCommand) checkAddresses() error {
	_, port, _ := net.SplitHostPort(c.Listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("--listen is %q; give a host and a port, as in 127.0.0.1:8470", c.Listen)
	}
	for _, name := range c.Host {
		if name == "" || strings.ContainsAny(name, ":/ ") {
			return fmt.Errorf("--host is %q; give a name without a scheme or a port, as in etl.example.com", name)
		}
	}
	return nil
}

// soundToken is long enough not to be guessed, and fits a header.
var soundToken = regexp.MustCompile(`^[!-~]{16,512}$`)

// token returns the one that the user chose, if any.
func (c *uiCommand) token() (string, error) {
	origin := "PKG_UI_TOKEN"
	token, given := os.LookupEnv(origin)
	if c.TokenFile != "" {
		var text []byte
		file, err := os.Open(c.TokenFile)
		if err == nil {
			defer file.Close()
			text, err = io.ReadAll(io.LimitReader(file, 4096))
		}
		if err != nil {
			return "", fmt.Errorf("--token-file: %w; name a file that holds the token", err)
		}
		origin, token, given = c.TokenFile, string(text), true
	}
	if token = strings.TrimSpace(token); given && !soundToken.MatchString(token) {
		return "", fmt.Errorf("the token in %s will not do; give 16 to 512 letters, digits or signs of ASCII, without blanks", origin)
	}
	return token, nil
}
