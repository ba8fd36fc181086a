//! Generates the gRPC code from the files in `api/`.

use std::{env, error::Error, fs, path::PathBuf};

/// Package names collide, so each API is generated alone, into a folder of its name.
const APIS: [(&str, &str); 7] = [
    ("csi", "csi.proto"),
    ("device_plugin", "device_plugin.proto"),
    ("registration", "registration.proto"),
    // This one imports `dra/v1.proto`, which is generated with it.
    ("dra", "dra/v1beta1.proto"),
    // So does this one `dra/health.proto`.
    ("dra_health", "dra/health_v1.proto"),
    ("pod_resources_v1", "pod_resources/v1.proto"),
    ("pod_resources_v1alpha1", "pod_resources/v1alpha1.proto"),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=api");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let has_grpc = env::var_os("CARGO_FEATURE_GRPC").is_some();
    for (name, file) in APIS {
        let folder = out.join(name);
        fs::create_dir_all(&folder)?;
        tonic_prost_build::configure()
            .out_dir(folder)
            .build_client(has_grpc)
            .build_server(has_grpc)
            .build_transport(false)
            .codec_path("crate::codec::Codec")
            .btree_map(".")
            .type_attribute(".", "#[derive(serde::Serialize)]")
            .type_attribute(".", r#"#[serde(rename_all = "camelCase")]"#)
            .compile_fds(protox::compile([file], ["api"])?)?;
    }
    Ok(())
}
