// Drives go-mysql's replication package: decodes the row changes of one database, into nothing.
package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"log/slog"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
)

var keys = map[string]string{}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func number(key string) int {
	return must(strconv.Atoi(keys[key]))
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// counter counts to the end of the log, but stops its clocks at the last row that it expects.
type counter struct {
	rows, expected int
	start          time.Time
	seconds, cpu   float64
}

func (c *counter) HandleEvent(event *replication.BinlogEvent) error {
	if rows, ok := event.Event.(*replication.RowsEvent); ok {
		changes := len(rows.Rows)
		if rows.Type() == replication.EnumRowsEventTypeUpdate {
			changes /= 2
		}
		c.rows += changes
		if changes > 0 && c.rows >= c.expected {
			c.seconds, c.cpu = time.Since(c.start).Seconds(), cpuSeconds()
		}
	} else if event.Header.EventType == replication.HEARTBEAT_EVENT {
		fmt.Printf("rows=%d seconds=%.6f cpu=%.6f\n", c.rows, c.seconds, c.cpu)
		os.Exit(0)
	}
	return nil
}

func main() {
	if len(os.Args) < 2 || os.Args[1] != "binlog" {
		log.Fatal("usage: run binlog key=value...")
	}
	for _, argument := range os.Args[2:] {
		key, value, _ := strings.Cut(argument, "=")
		keys[key] = value
	}
	// Next to nothing stays alive, so by default the collector would run after every 4 MB.
	debug.SetGCPercent(800)
	database := keys["database"]
	config := replication.BinlogSyncerConfig{
		ServerID:         5700,
		Host:             keys["host"],
		Port:             uint16(number("port")),
		User:             keys["user"],
		Password:         keys["password"],
		Logger:           slog.New(slog.DiscardHandler),
		DisableRetrySync: true,
		// The server sends a heartbeat only at the end of the log.
		HeartbeatPeriod: 10 * time.Millisecond,
		// One goroutine reads and decrypts, and another decodes, with no channel after it.
		ReadAheadBufferSize:     1 << 20,
		SynchronousEventHandler: &counter{expected: number("rows"), start: time.Now()},
		// The cheapest forms: times are not formatted, and JSON is not built as maps first.
		ParseTime:             true,
		RenderJSONAsMySQLText: true,
		DiscardGTIDSet:        true,
		// Leaves other databases' rows undecoded.
		RowsEventDecodeFunc: func(event *replication.RowsEvent, data []byte) error {
			position, err := event.DecodeHeader(data)
			if err != nil || string(event.Table.Schema) != database {
				return err
			}
			return event.DecodeData(position, data)
		},
	}
	if number("tls") == 1 {
		// As with sslMode=REQUIRED on the other side.
		config.TLSConfig = &tls.Config{InsecureSkipVerify: true}
	}
	start := mysql.Position{Name: keys["file"], Pos: uint32(number("offset"))}
	stream := must(replication.NewBinlogSyncer(config).StartSync(start))
	// The events go to the handler, so only an error arrives here.
	must(stream.GetEvent(context.Background()))
}
