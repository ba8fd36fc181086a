// Command device-plugin is a device plugin on the libraries that vendors use.
//
// Its devices are named dev-0, dev-1 and so on. A container finds its own in GO_DEVICES.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	pluginapi "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

const (
	pollInterval    = 100 * time.Millisecond
	registerTimeout = 30 * time.Second
)

func main() {
	dir := flag.String("dir", pluginapi.DevicePluginPath, "the kubelet's device-plugins folder")
	resource := flag.String("resource", "example.com/widget", "the extended resource")
	count := flag.Int("count", 4, "the number of devices")
	registry := flag.Bool("registry", false, "register through plugins_registry, beside -dir, instead of kubelet.sock")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	p := &plugin{resource: *resource, count: *count}
	run := p.followKubelets
	if *registry {
		run = p.serveInRegistry
	}
	if err := run(ctx, *dir); err != nil {
		log.Fatal(err)
	}
}

// serveInRegistry leaves it to each kubelet to find the socket.
func (p *plugin) serveInRegistry(ctx context.Context, dir string) error {
	server, err := p.serve(filepath.Join(dir, "..", "plugins_registry", p.endpoint()))
	if err != nil {
		return err
	}
	defer server.Stop()
	<-ctx.Done()
	return nil
}

// followKubelets registers with the kubelet, and again with each one that takes its place.
func (p *plugin) followKubelets(ctx context.Context, dir string) error {
	for pause(ctx) {
		if err := p.serveKubelet(ctx, dir); err != nil {
			log.Printf("will try again: %v", err)
		}
	}
	return nil
}

// serveKubelet returns once the plugin's socket is gone, since a kubelet that starts wipes it.
func (p *plugin) serveKubelet(ctx context.Context, dir string) error {
	socket := filepath.Join(dir, p.endpoint())
	server, err := p.serve(socket)
	if err != nil {
		return err
	}
	defer server.Stop()
	if err := p.register(ctx, filepath.Join(dir, filepath.Base(pluginapi.KubeletSocket))); err != nil {
		return fmt.Errorf("register: %w", err)
	}
	log.Printf("registered %s", p.resource)
	for pause(ctx) {
		if _, err := os.Stat(socket); err != nil {
			return err
		}
	}
	return nil
}

func (p *plugin) endpoint() string {
	return "go-" + strings.ReplaceAll(p.resource, "/", "-") + ".sock"
}

func (p *plugin) serve(socket string) (*grpc.Server, error) {
	if err := os.Remove(socket); err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	server := grpc.NewServer()
	pluginapi.RegisterDevicePluginServer(server, p)
	registerapi.RegisterRegistrationServer(server, p)
	go func() {
		if err := server.Serve(listener); err != nil {
			log.Printf("serve: %v", err)
		}
	}()
	return server, nil
}

// register dials a bare path, as vendors' plugins do, so grpc-go sends that path as :authority.
func (p *plugin) register(ctx context.Context, kubelet string) error {
	ctx, cancel := context.WithTimeout(ctx, registerTimeout)
	defer cancel()
	connection, err := grpc.NewClient("passthrough:///"+kubelet,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, path string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		}))
	if err != nil {
		return err
	}
	defer connection.Close()
	_, err = pluginapi.NewRegistrationClient(connection).Register(ctx, &pluginapi.RegisterRequest{
		Version:      pluginapi.Version,
		Endpoint:     p.endpoint(),
		ResourceName: p.resource,
	})
	return err
}

// pause waits for a moment, and reports whether to go on.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pollInterval):
		return true
	}
}
