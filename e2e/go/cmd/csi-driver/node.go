package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

type node struct {
	csi.UnimplementedNodeServer
}

var targetPath = regexp.MustCompile(`/pods/([^/]+)/volumes/kubernetes.io~csi/([^/]+)/mount`)

// onHost is where this process sees a path of the kubelet's.
func onHost(path string) string {
	if below, ok := strings.CutPrefix(path, "/var/lib/kubelet/"); ok {
		return filepath.Join(*root, below)
	}
	return path
}

// answer logs a call, with the folders that the kubelet has not made for it, and fails it if the script says so.
func answer(method string, request proto.Message, folders ...string) error {
	text, err := protojson.Marshal(request)
	var fields map[string]any
	if err == nil {
		err = json.Unmarshal(text, &fields)
	}
	if err != nil {
		return err
	}
	line := fmt.Sprint(method, " ", strings.ReplaceAll(fmt.Sprint(fields), "map[", "["))
	if parts := targetPath.FindStringSubmatch(line); parts != nil {
		inlineID := fmt.Sprintf("%x", sha256.Sum256([]byte(parts[1]+parts[2])))
		line = strings.ReplaceAll(line, inlineID, "<hash of the pod's UID and the volume's name>")
	}
	for _, folder := range folders {
		if _, err := os.Stat(onHost(folder)); err != nil {
			line += " without " + folder
		}
	}
	fmt.Println("call", line)
	return failure(method)
}

func failure(method string) error {
	name, ok := readScript().Fails[method]
	if !ok {
		return nil
	}
	var code codes.Code
	if err := code.UnmarshalJSON(name); err != nil {
		return err
	}
	return status.Error(code, "no luck")
}

func (node) NodeGetInfo(context.Context, *csi.NodeGetInfoRequest) (*csi.NodeGetInfoResponse, error) {
	fmt.Println("registering NodeGetInfo")
	s := readScript()
	info := &csi.NodeGetInfoResponse{NodeId: s.NodeID, MaxVolumesPerNode: s.MaxVolumes, AccessibleTopology: &csi.Topology{Segments: s.Topology}}
	return info, failure("NodeGetInfo")
}

func (node) NodeGetCapabilities(context.Context, *csi.NodeGetCapabilitiesRequest) (*csi.NodeGetCapabilitiesResponse, error) {
	var response csi.NodeGetCapabilitiesResponse
	for _, name := range readScript().Capabilities {
		rpc := &csi.NodeServiceCapability_RPC{Type: csi.NodeServiceCapability_RPC_Type(csi.NodeServiceCapability_RPC_Type_value[name])}
		response.Capabilities = append(response.Capabilities, &csi.NodeServiceCapability{Type: &csi.NodeServiceCapability_Rpc{Rpc: rpc}})
	}
	return &response, failure("NodeGetCapabilities")
}

func (node) NodeStageVolume(_ context.Context, request *csi.NodeStageVolumeRequest) (*csi.NodeStageVolumeResponse, error) {
	return &csi.NodeStageVolumeResponse{}, answer("NodeStageVolume", request, request.StagingTargetPath)
}

func (node) NodeUnstageVolume(_ context.Context, request *csi.NodeUnstageVolumeRequest) (*csi.NodeUnstageVolumeResponse, error) {
	return &csi.NodeUnstageVolumeResponse{}, answer("NodeUnstageVolume", request)
}

func (node) NodePublishVolume(_ context.Context, request *csi.NodePublishVolumeRequest) (*csi.NodePublishVolumeResponse, error) {
	if err := answer("NodePublishVolume", request, filepath.Dir(request.TargetPath)); err != nil {
		return nil, err
	}
	return &csi.NodePublishVolumeResponse{}, os.MkdirAll(onHost(request.TargetPath), 0o750)
}

func (node) NodeUnpublishVolume(_ context.Context, request *csi.NodeUnpublishVolumeRequest) (*csi.NodeUnpublishVolumeResponse, error) {
	if err := answer("NodeUnpublishVolume", request); err != nil {
		return nil, err
	}
	return &csi.NodeUnpublishVolumeResponse{}, os.RemoveAll(onHost(request.TargetPath))
}

func (node) NodeExpandVolume(_ context.Context, request *csi.NodeExpandVolumeRequest) (*csi.NodeExpandVolumeResponse, error) {
	return &csi.NodeExpandVolumeResponse{CapacityBytes: request.GetCapacityRange().GetRequiredBytes()}, answer("NodeExpandVolume", request)
}
