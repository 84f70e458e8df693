package transfer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/link"
)

type sftpServer struct {
	link.Server
	User       string     `is:"secret" doc:"The user to log in as."`
	Password   *string    `is:"secret,password" doc:"That user's password."`
	KeyFile    *spec.Path `doc:"The file of that user's private key."`
	Key        *string    `is:"secret,password" doc:"The private key itself."`
	Passphrase *string    `is:"secret,password" doc:"What the private key is locked with."`
	HostKey    *string    `doc:"The server's public key, or its fingerprint as SHA256:…"`
	KnownHosts *spec.Path `doc:"A known_hosts file with the server's key. Without it or host_key, ~/.ssh/known_hosts."`
}

var sftpConnection = plugin.NewConnection(spec.Def[sftpServer]{
	About: spec.About{Name: "sftp", Doc: "An SFTP server. Its host key is always verified.", Provides: []string{providesTransfer}},
	Check: checkSFTP,
}, func(_ plugin.Context, s *sftpServer) (plugin.Connection, error) { return s, nil })

func checkSFTP(s *sftpServer, c spec.Checker) {
	s.Check(c)
	for _, pair := range [][2]string{{"key_file", "key"}, {"host_key", "known_hosts"}} {
		if c.Given(pair[0]) && c.Given(pair[1]) {
			c.Errorf(pair[1], "keep one of them", "%s and %s exclude each other", pair[0], pair[1])
		}
	}
	switch hasKey := c.Given("key") || c.Given("key_file"); {
	case !hasKey && c.Given("passphrase"):
		c.Errorf("passphrase", "add key_file, or give a password as password", "this passphrase has no key")
	case !hasKey && !c.Given("password"):
		c.Errorf("", "add password, key_file or key", "this connection has nothing to log in with")
	}
	if s.HostKey != nil {
		if _, err := pinned(*s.HostKey); err != nil {
			c.Errorf("host_key", hostKeyRemedy, "%q is neither a public key nor a fingerprint", *s.HostKey)
		}
	}
}

func (s *sftpServer) Close() error                       { return nil }
func (s *sftpServer) Validate(v plugin.Validation) error { return validateLogin(v, s) }
func (*sftpServer) scheme() string                       { return "sftp" }
func (s *sftpServer) address() (string, error)           { return s.Address(22) }

func (s *sftpServer) login(conversation *link.Link, address string) (protocol, error) {
	methods, err := s.credentials()
	if err != nil {
		return nil, err
	}
	trust, err := s.trust(address)
	if err != nil {
		return nil, &plugin.Error{Code: codeHostKey, Err: err}
	}
	client, err := trust.connect(conversation, address, ssh.ClientConfig{User: s.User, Auth: methods})
	if err != nil && strings.Contains(err.Error(), "unable to authenticate") { // the library has no type for this
		return nil, fmt.Errorf("it refused the login (%w); check user, and password or key", err)
	} else if err != nil {
		return nil, err
	}
	files, err := sftp.NewClient(client, sftp.UseConcurrentWrites(true))
	if err != nil {
		return nil, fmt.Errorf("it took the login, but gives this user no SFTP: %w", err)
	}
	return sftpSession{files, client}, nil
}

func (s *sftpServer) credentials() (methods []ssh.AuthMethod, _ error) {
	if s.Key != nil || s.KeyFile != nil {
		signer, err := s.signer()
		if err != nil {
			return nil, err
		}
		methods = append(methods, ssh.PublicKeys(signer))
	}
	if s.Password != nil {
		// Servers that use PAM often ask for the password as a question.
		answer := func(_, _ string, questions []string, _ []bool) ([]string, error) {
			return slices.Repeat([]string{*s.Password}, len(questions)), nil
		}
		methods = append(methods, ssh.Password(*s.Password), ssh.KeyboardInteractive(answer))
	}
	return methods, nil
}

func (s *sftpServer) signer() (signer ssh.Signer, err error) {
	var pem []byte
	if s.Key != nil {
		pem = []byte(*s.Key)
	} else if pem, err = os.ReadFile(string(*s.KeyFile)); err != nil {
		return nil, fmt.Errorf("cannot read key_file: %w", err)
	}
	signer, err = ssh.ParsePrivateKey(pem)
	switch _, locked := errors.AsType[*ssh.PassphraseMissingError](err); {
	case locked && s.Passphrase == nil:
		return nil, errors.New("the private key is locked; give its passphrase")
	case locked:
		if signer, err = ssh.ParsePrivateKeyWithPassphrase(pem, []byte(*s.Passphrase)); err != nil {
			return nil, fmt.Errorf("cannot unlock the private key (%w); check passphrase", err)
		}
	case err != nil:
		return nil, fmt.Errorf("cannot read the private key (%w); give one in OpenSSH's or PEM format, not a .pub or .ppk file", err)
	}
	return signer, nil
}

type sftpSession struct {
	files  *sftp.Client
	client *ssh.Client
}

func entryOf(info fs.FileInfo) entry {
	switch {
	case info.IsDir():
		return entry{sort: folder}
	case info.Mode().IsRegular():
		return entry{sort: file, size: info.Size()}
	}
	return entry{sort: other}
}

func (s sftpSession) stat(path string) (entry, error) {
	info, err := s.files.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return entry{}, nil
	} else if err != nil {
		return entry{}, err
	}
	return entryOf(info), nil
}

func (s sftpSession) list(in string) ([]entry, error) {
	infos, err := s.files.ReadDir(in)
	if err != nil {
		return nil, err
	}
	entries := make([]entry, len(infos))
	for i, info := range infos {
		if entries[i] = entryOf(info); info.Mode()&fs.ModeSymlink != 0 {
			if entries[i], err = s.stat(path.Join(in, info.Name())); err != nil {
				return nil, fmt.Errorf("cannot follow the link %s: %w", info.Name(), err)
			}
		}
		entries[i].name = info.Name()
	}
	return entries, nil
}

func (s sftpSession) get(path string, w io.Writer) (int64, error) {
	in, err := s.files.Open(path)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	return in.WriteTo(w)
}

func (s sftpSession) put(path string, r io.Reader) error {
	out, err := s.files.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = out.ReadFrom(r)
	if version, _ := s.files.HasExtension("fsync@openssh.com"); version == "1" && err == nil {
		err = out.Sync()
	}
	if closing := out.Close(); err == nil {
		err = closing
	}
	return err
}

func (s sftpSession) rename(from, to string) error {
	if _, atomic := s.files.HasExtension("posix-rename@openssh.com"); atomic {
		return s.files.PosixRename(from, to)
	}
	return s.files.Rename(from, to)
}

func (s sftpSession) remove(path string) error       { return s.files.Remove(path) }
func (s sftpSession) makeFolder(path string) error   { return s.files.Mkdir(path) }
func (s sftpSession) removeFolder(path string) error { return s.files.RemoveDirectory(path) }
func (s sftpSession) quit()                          { _ = s.client.Close() }
