//! The flags of the commands that go on serving.

use std::{
    net::{IpAddr, Ipv4Addr},
    num::NonZeroUsize,
    path::PathBuf,
};

use clap::{Args, builder::NonEmptyStringValueParser};

use super::{ModelFlags, Source, StoreFlag, TemporalFlag};

#[derive(Debug, Args)]
pub(crate) struct Serve {
    /// The case files. Clients start a case by the `name` in one of them.
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// The port; with 0 the system picks one.
    #[arg(long, value_name = "N", default_value_t = 7526)]
    pub(crate) port: u16,
    /// The address to listen on. Any but loopback needs `--tokens`.
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    pub(crate) bind: IpAddr,
    /// A file with a line `NAME: SECRET` for each token. Every client then needs one, and answers under its name.
    #[arg(long, value_name = "FILE")]
    pub(crate) tokens: Option<PathBuf>,
    /// A name by which clients may reach the server, such as that of a proxy, with the port if a browser shows one.
    /// It may be given several times.
    #[arg(long, value_name = "NAME")]
    pub(crate) allow_host: Vec<String>,
    /// How many cases may be running before a new one gets 429. Those that only wait do not count.
    #[arg(long, value_name = "N", default_value = "1000")]
    pub(crate) max_running: NonZeroUsize,
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    #[command(flatten)]
    pub(crate) store: StoreFlag,
    #[command(flatten)]
    pub(crate) temporal: TemporalFlag,
}

#[derive(Debug, Args)]
pub(crate) struct Mcp {
    #[command(flatten)]
    pub(crate) source: Source,
    #[command(flatten)]
    pub(crate) store: StoreFlag,
    #[command(flatten)]
    pub(crate) temporal: TemporalFlag,
}

#[derive(Debug, Args)]
pub(crate) struct Worker {
    /// The Temporal service, as `HOST:PORT`. `TEMPORAL_NAMESPACE`, `TEMPORAL_API_KEY` and the like say the rest.
    #[arg(long, value_name = "ADDRESS", env = "PLANWRIGHT_TEMPORAL", hide_env_values = true)]
    pub(crate) temporal: String,
    /// Take the steps of the capabilities that name this `queue`. It may be given several times. Only a worker on
    /// `planwright` takes the other steps, and drives cases.
    #[arg(long, value_name = "NAME", default_value = "planwright", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) queue: Vec<String>,
    /// How many steps of each queue it runs at once.
    #[arg(long, value_name = "N", default_value = "64")]
    pub(crate) slots: NonZeroUsize,
    #[command(flatten)]
    pub(crate) store: StoreFlag,
}
