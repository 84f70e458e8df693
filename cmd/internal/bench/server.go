package main

import (
	"strings"
	"sync"

	"pkgflow/cmd/internal/clitest"
)

// postgresDSN starts the PostgreSQL that the workloads share, on loopback, at its first call.
var postgresDSN = sync.OnceValues(clitest.StartPostgres)

// psql runs psql in dir on that server, with arguments such as -c SQL and -f FILE, and returns
// the rows with | between their values.
func psql(dir string, args ...string) (cost, string, error) {
	dsn, err := postgresDSN()
	if err != nil {
		return cost{}, "", err
	}
	c, output, err := measure(dir, []string{"PGOPTIONS=-c client_min_messages=warning"}, "psql", append([]string{"-XqAt", "-v", "ON_ERROR_STOP=1", "-d", dsn}, args...)...)
	return c, strings.TrimSpace(output), err
}
