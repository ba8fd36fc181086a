// Command csi-driver is the node side of a CSI driver, on the library that vendors use.
//
// It mounts nothing. Each call reads the script anew, and adds a line to the log.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

var (
	root       = flag.String("kubelet-root", "/var/lib/kubelet", "the kubelet's root folder")
	instance   = flag.String("instance", "csi", "the name of its sockets")
	scriptPath = flag.String("script", "", "a JSON file that says how to answer")
)

// script says how the driver answers.
type script struct {
	Driver       string
	Versions     []string
	NodeID       string
	MaxVolumes   int64
	Topology     map[string]string
	Capabilities []string
	// Fails has a gRPC code, as UNAVAILABLE, for each method that is to fail.
	Fails map[string]json.RawMessage
}

func readScript() script {
	var s script
	text, err := os.ReadFile(*scriptPath)
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err != nil {
		log.Fatal(err)
	}
	return s
}

type registrar struct {
	registration.UnimplementedRegistrationServer
	endpoint string
}

func (r registrar) GetInfo(context.Context, *registration.InfoRequest) (*registration.PluginInfo, error) {
	fmt.Println("registering GetInfo")
	s := readScript()
	return &registration.PluginInfo{Type: registration.CSIPlugin, Name: s.Driver, Endpoint: r.endpoint, SupportedVersions: s.Versions}, nil
}

func (registrar) NotifyRegistrationStatus(_ context.Context, status *registration.RegistrationStatus) (*registration.RegistrationStatusResponse, error) {
	fmt.Println("registering NotifyRegistrationStatus", status.PluginRegistered, status.Error)
	return &registration.RegistrationStatusResponse{}, nil
}

func listen(path string) net.Listener {
	// A socket that an earlier run has left is in the way.
	_ = os.Remove(path)
	listener, err := net.Listen("unix", path)
	if err != nil {
		log.Fatal(err)
	}
	return listener
}

func main() {
	flag.Parse()
	folder := filepath.Join(*root, "plugins")
	if err := os.MkdirAll(folder, 0o750); err != nil {
		log.Fatal(err)
	}
	endpoint := filepath.Join(folder, *instance+".sock")
	server := grpc.NewServer()
	csi.RegisterNodeServer(server, node{})
	registration.RegisterRegistrationServer(server, registrar{endpoint: endpoint})
	own := listen(endpoint)
	go func() { log.Fatal(server.Serve(own)) }()
	log.Fatal(server.Serve(listen(filepath.Join(*root, "plugins_registry", *instance+".sock"))))
}
