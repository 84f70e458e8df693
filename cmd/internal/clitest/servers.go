package clitest

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"
)

// server is one that lasts as long as the test process.
type server struct {
	// program is looked for on PATH, and then by the patterns in elsewhere.
	program   string
	elsewhere []string
	// script is shell text that starts the server in the background. It has $bin, $dir and $port,
	// and $as to run a program as someone other than root.
	script      string
	stopSignal  string
	driver, dsn string
	// ready, if set, is asked in place of the driver whether the server is up.
	ready func(address string) error

	once    sync.Once
	at      string
	failure error
	// lifeline is the shell's standard input. It closes when this process ends, however it does.
	lifeline io.Closer
	ended    chan error
}

var postgresServer = &server{
	program: "pg_ctl", elsewhere: []string{"/usr/lib/postgresql/*/bin"}, stopSignal: "QUIT",
	driver: "pgx", dsn: "postgres://pkgflow@%s/postgres?sslmode=disable",
	script: `$as "$bin/initdb" -D "$dir/data" -U pkgflow -A trust -E UTF8 --no-locale --no-sync || exit
		$as "$bin/postgres" -D "$dir/data" -h 127.0.0.1 -p "$port" -k '' -c max_connections=200 -c fsync="${fsync:-off}" &`,
}

var mariaDBServer = &server{
	program: "mariadbd", elsewhere: []string{"/usr/sbin"}, stopSignal: "KILL",
	driver: "mysql", dsn: "root@tcp(%s)/",
	script: `small="--no-defaults --datadir=$dir/data --tmpdir=$dir --innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=0 --debug-no-sync"
		$as mariadb-install-db $small --auth-root-authentication-method=normal --skip-test-db || exit
		$as "$bin/mariadbd" $small --bind-address=127.0.0.1 --port="$port" --socket="$dir/socket" --skip-name-resolve &`,
}

const watchdog = `
	trap 'rm -rf "$dir"' EXIT
	trap '' INT TERM HUP
	as=
	if [ "$(id -u)" = 0 ]; then chown nobody "$dir"; as="setpriv --reuid=nobody --regid=$(id -g nobody) --clear-groups"; fi
	cd "$dir"
	%s
	read -r nothing
	kill -%s $!
	wait`

// StartPostgres starts a server of its own that syncs its writes, as one in production does,
// and returns the dsn of its database. It ends with this process.
func StartPostgres() (dsn string, err error) {
	p := postgresServer
	s := &server{program: p.program, elsewhere: p.elsewhere, script: "fsync=on; " + p.script, stopSignal: p.stopSignal, driver: p.driver, dsn: p.dsn}
	bin := s.find()
	if bin == "" {
		return "", errors.New("there is no pg_ctl; install the PostgreSQL server")
	}
	err = s.start(bin)
	return fmt.Sprintf(s.dsn, s.at), err
}

func (s *server) address(t T) string {
	bin := s.find()
	if bin == "" {
		Unable(t, "this test starts a server, and needs the program "+s.program)
	}
	s.once.Do(func() { s.failure = s.start(bin) })
	if s.failure != nil {
		t.Fatal("starting ", s.program, ": ", s.failure)
	}
	return s.at
}

func (s *server) find() string {
	if path, err := exec.LookPath(s.program); err == nil {
		return filepath.Dir(path)
	}
	for _, pattern := range s.elsewhere {
		if found, _ := filepath.Glob(filepath.Join(pattern, s.program)); len(found) > 0 {
			return filepath.Dir(slices.Max(found))
		}
	}
	return ""
}

func (s *server) start(bin string) error {
	listener, err := net.Listen("tcp", cmp.Or(s.at, "127.0.0.1:0"))
	if err != nil {
		return err
	}
	s.at = listener.Addr().String()
	dir, err := os.MkdirTemp("", "pkgflow-server")
	if err = errors.Join(err, listener.Close()); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	shell := exec.Command("sh", "-c", fmt.Sprintf(watchdog, s.script, s.stopSignal))
	shell.Env = append(os.Environ(), "bin="+bin, "dir="+dir, "port="+strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	shell.Stdout, shell.Stderr = log, log
	if s.lifeline, err = shell.StdinPipe(); err != nil {
		return err
	}
	if err := shell.Start(); err != nil {
		return err
	}
	s.ended = make(chan error, 1)
	go func() { s.ended <- errors.Join(errors.New("it ended"), shell.Wait()) }()
	if err := s.await(); err != nil {
		said, _ := io.ReadAll(io.NewSectionReader(log, 0, 1<<16)) // it only adds to the message
		return fmt.Errorf("%w\n%s", err, said)
	}
	return nil
}

// Close stops the server, and waits for that.
func (s *server) Close() error {
	err := s.lifeline.Close()
	<-s.ended
	return err
}

func (s *server) ping() error {
	if s.ready != nil {
		return s.ready(s.at)
	}
	db, err := sql.Open(s.driver, fmt.Sprintf(s.dsn, s.at))
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Ping()
}

func (s *server) await() error {
	for deadline := time.Now().Add(2 * time.Minute); ; {
		if err := s.ping(); err == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case err := <-s.ended:
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}
