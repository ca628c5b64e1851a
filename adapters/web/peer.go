package web

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
)

// ownsSocket reports whether Linux lists the socket with those two ends as the user's. On other systems it is false.
func ownsSocket(user int, local, remote net.Addr) bool {
	// A program may reach 127.0.0.1 through an IPv6 socket, as Java does.
	return isListed("/proc/net/tcp", user, listedAs(local, net.IP.To4), listedAs(remote, net.IP.To4)) ||
		isListed("/proc/net/tcp6", user, listedAs(local, net.IP.To16), listedAs(remote, net.IP.To16))
}

func isListed(table string, user int, local, remote string) bool {
	file, err := os.Open(table)
	if err != nil {
		return false
	}
	defer file.Close()
	const uid, inode = 7, 9
	for lines := bufio.NewScanner(file); lines.Scan(); {
		// A closed socket has no inode, and is listed as root's.
		if f := strings.Fields(lines.Text()); len(f) > inode && f[1] == local && f[2] == remote && f[inode] != "0" {
			return f[uid] == strconv.Itoa(user)
		}
	}
	return false
}

// listedAs spells an address as the kernel does: in words of four bytes, in the machine's byte order.
func listedAs(address net.Addr, form func(net.IP) net.IP) string {
	tcp, isTCP := address.(*net.TCPAddr)
	if !isTCP {
		return ""
	}
	var words strings.Builder
	for word := range slices.Chunk(form(tcp.IP), 4) {
		fmt.Fprintf(&words, "%08X", binary.NativeEndian.Uint32(word))
	}
	return fmt.Sprintf("%s:%04X", &words, tcp.Port)
}
