//! The plugins as a kubelet meets them, on Unix sockets and in memory.

use std::convert::Infallible;

use tokio_util::task::AbortOnDropHandle;

/// Makes each named function a test on Unix sockets and another in memory.
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            on_both!(@test $name unix);
            on_both!(@test $name memory);
        }
    )*};
    (@test $name:ident $kind:ident) => {
        #[tokio::test]
        async fn $kind() {
            let root = tempfile::tempdir().unwrap();
            let test = super::$name(super::Sockets::$kind(root.path()));
            let patience = std::time::Duration::from_secs(120);
            tokio::time::timeout(patience, test).await.unwrap();
        }
    };
}

mod api;
mod device_plugin;
mod dra;
mod programs;

/// A server that runs until this is dropped.
struct Process(AbortOnDropHandle<Infallible>);

impl Process {
    fn start(server: impl Future<Output = Infallible> + Send + 'static) -> Self {
        Self(AbortOnDropHandle::new(tokio::spawn(server)))
    }

    /// Returns once the server has been dropped.
    async fn kill(self) {
        self.0.abort();
        let Err(error) = self.0.await;
        assert!(error.is_cancelled(), "{error}");
    }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}
