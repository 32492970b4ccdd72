// Reads the name of a part of the standard library, uses it, and prints `done`.
package main

import (
	"crypto/rand"
	_ "database/sql"
	"fmt"
	"io"
	"mime"
	"net"
	_ "net/http"
	"os"
	"os/signal"
	_ "os/user"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"
)

func works(part string) bool {
	switch part {
	case "addresses":
		_, block, err := net.ParseCIDR("192.0.2.0/24")
		return err == nil && block.Contains(net.ParseIP("192.0.2.1"))
	case "zones":
		zone, err := time.LoadLocation("Europe/Berlin")
		return err == nil && time.Unix(0, 0).In(zone).Hour() == 1
	case "secrets":
		_, err := rand.Read(make([]byte, 8))
		return err == nil
	case "signals":
		seen := make(chan os.Signal, 1)
		signal.Notify(seen, syscall.SIGUSR1)
		self, err := os.FindProcess(os.Getpid())
		return err == nil && self.Signal(syscall.SIGUSR1) == nil && <-seen == syscall.SIGUSR1
	case "memory":
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		defer pprof.StopCPUProfile()
		return stats.Sys > 0 && pprof.StartCPUProfile(io.Discard) == nil
	case "copy":
		_, err := io.Copy(os.Stdout, os.Stdin)
		return err == nil
	case "host":
		_, unnamed := os.Hostname()
		_, homeless := os.UserHomeDir()
		_, lost := os.Executable()
		return unnamed == nil && homeless == nil && lost == nil && mime.TypeByExtension(".html") != ""
	}
	return false
}

func main() {
	var part string
	if fmt.Scanln(&part); works(part) {
		fmt.Println("done")
	}
}
