// Command dra-driver is a DRA driver on the kubeletplugin library that vendors use.
//
// Its devices are named dev-0, dev-1 and so on, in a pool named for the node, and have the
// attribute "index". It brings no DeviceClass.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/dynamic-resource-allocation/kubeletplugin"
	"k8s.io/dynamic-resource-allocation/resourceslice"
)

var (
	kubeconfig = flag.String("kubeconfig", "", "the cluster's kubeconfig; by default the pod's service account")
	node       = flag.String("node-name", "", "the node that the driver runs on")
	root       = flag.String("kubelet-root", "/var/lib/kubelet", "the kubelet's root folder")
	cdiDir     = flag.String("cdi-dir", "/var/run/cdi", "where to write CDI specs")
	name       = flag.String("driver-name", "go.example.com", "the driver's name")
	count      = flag.Int("count", 4, "the number of devices, at most 128")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	if *node == "" {
		return errors.New("-node-name is required")
	}
	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	dataDir := filepath.Join(*root, "plugins", *name)
	if err := os.MkdirAll(dataDir, 0o750); err != nil {
		return err
	}
	helper, err := kubeletplugin.Start(ctx, &driver{name: *name, cdiDir: *cdiDir},
		kubeletplugin.DriverName(*name),
		kubeletplugin.NodeName(*node),
		kubeletplugin.KubeClient(client),
		kubeletplugin.RegistrarDirectoryPath(filepath.Join(*root, "plugins_registry")),
		kubeletplugin.PluginDataDirectoryPath(dataDir))
	if err != nil {
		return err
	}
	defer helper.Stop()
	if err := helper.PublishResources(ctx, resources()); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func resources() resourceslice.DriverResources {
	var devices []resourceapi.Device
	for index := range int64(*count) {
		devices = append(devices, resourceapi.Device{
			Name:       fmt.Sprintf("dev-%d", index),
			Attributes: map[resourceapi.QualifiedName]resourceapi.DeviceAttribute{"index": {IntValue: &index}},
		})
	}
	pool := resourceslice.Pool{Slices: []resourceslice.Slice{{Devices: devices}}}
	return resourceslice.DriverResources{Pools: map[string]resourceslice.Pool{*node: pool}}
}
