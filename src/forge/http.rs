//! Sends single requests to GitHub's or GitLab's REST API.
//!
//! Start at [`Api::connect`], which reads the token, the API's address and any private certificate
//! authority from the job's variables. The HTTP libraries are async; [`Api::send`] blocks on them,
//! so that no other code has to be.

use std::path::Path;
use std::time::Duration;

use http::{HeaderValue, Method};
use octocrab::Octocrab;
use reqwest::{Certificate, Client, Url, redirect};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::Platform;
use super::failure::{CERTIFICATE_FIX, Failure};
use super::reply::Reply;
use super::variables::var;
use crate::error::{Code, Error, Result};
use crate::files;

/// GitLab allows 1 MB a note, so a page of a hundred notes can reach 100 MB.
const MAX_REPLY_BYTES: usize = 128 << 20;
const MAX_REDIRECTS: usize = 5;
/// A little more than the ten seconds after which GitHub itself gives up on a request.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_TIMEOUT_SECONDS: f64 = 600.0;
/// The variables in which a runner names the PEM file of a private certificate authority.
const AUTHORITY_VARIABLES: [&str; 3] =
    ["CI_SERVER_TLS_CA_FILE", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"];

/// A platform's REST API, with the job's token.
pub struct Api {
    pub platform: Platform,
    transport: Transport,
    timeout: Duration,
    runtime: Runtime,
}

enum Transport {
    GitHub(Box<Octocrab>),
    GitLab { client: Client, root: String, token: HeaderValue },
}

impl Api {
    pub fn connect(platform: Platform) -> Result<Self> {
        let token = token(platform)?;
        let root = api_root(platform)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(setup_error)?;
        let client = client(&root)?;
        let root = root.as_str().trim_end_matches('/');
        let transport = match platform {
            Platform::GitHub => {
                // Building an Octocrab spawns a task, which panics outside a runtime.
                let _inside = runtime.enter();
                let builder = Octocrab::builder().personal_token(token).base_uri(root);
                let octocrab = builder.and_then(|builder| builder.build_with_reqwest(client));
                Transport::GitHub(Box::new(octocrab.map_err(setup_error)?))
            }
            Platform::GitLab => {
                let mut token = HeaderValue::try_from(token).map_err(setup_error)?;
                token.set_sensitive(true);
                Transport::GitLab { client, root: root.to_owned(), token }
            }
        };
        Ok(Self { platform, transport, timeout: timeout(), runtime })
    }

    /// Sends a request, with no retry. `route` starts with a slash and is appended to the API's root.
    pub fn send(
        &self,
        method: &Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let exchange = async {
            let response = self.transport.start(method.clone(), route, body).await?;
            read_reply(response).await
        };
        let reply = self
            .runtime
            .block_on(async { tokio::time::timeout(self.timeout, exchange).await })
            .map_err(|_| Failure::TimedOut(self.timeout))??;
        if reply.status.is_success() { Ok(reply) } else { Err(Failure::from_reply(&reply)) }
    }
}

fn setup_error(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::new(Code::Comment, "cannot set up the HTTP client").caused_by(cause)
}

impl Transport {
    /// Sends the request, and returns when the answer's headers have arrived.
    async fn start(
        &self,
        method: Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<reqwest::Response, Failure> {
        match self {
            // The request is built by hand. Octocrab's typed calls update a comment with POST rather
            // than PATCH, and cannot parse a comment whose author's account was deleted.
            Self::GitHub(octocrab) => {
                let request = http::Request::builder().method(method).uri(route);
                let request =
                    octocrab.build_request(request, body).map_err(Failure::from_transport)?;
                let response = octocrab.execute(request).await.map_err(Failure::from_transport)?;
                Ok(response.map(reqwest::Body::wrap).into())
            }
            Self::GitLab { client, root, token } => {
                let mut request = client.request(method, format!("{root}{route}"));
                if let Some(body) = body {
                    request = request.json(body);
                }
                request.header("PRIVATE-TOKEN", token).send().await.map_err(Failure::from_transport)
            }
        }
    }
}

async fn read_reply(mut response: reqwest::Response) -> Result<Reply, Failure> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(Failure::from_transport)? {
        if body.len() + chunk.len() > MAX_REPLY_BYTES {
            let limit = MAX_REPLY_BYTES >> 20;
            return Err(Failure::BadAnswer(format!(
                "the answer is larger than the limit of {limit} MiB"
            )));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Reply { status: response.status(), headers: std::mem::take(response.headers_mut()), body })
}

/// The token for comments, or an error that says how to provide one.
pub fn token(platform: Platform) -> Result<String> {
    let name = platform.token_variable();
    let fix = match platform {
        Platform::GitHub => {
            "Give this step `env: GITHUB_TOKEN: ${{ github.token }}`, or set `report.comment: never`."
        }
        Platform::GitLab => {
            "The job token cannot write notes. Store an access token with the `api` scope as the \
             masked, unprotected variable GITLAB_TOKEN, or set `report.comment: never`."
        }
    };
    match var(name) {
        None => Err(Error::new(Code::Comment, format!("{name} is not set")).with_hint(fix)),
        Some(token) if token.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(token),
        Some(_) => {
            Err(Error::new(Code::Comment, format!("{name} holds characters that no token has"))
                .with_hint("Store the token again, with no spaces or line breaks in it."))
        }
    }
}

/// The API's address, as the runner gives it. There is no default: if the variable got lost on the
/// way into a container, a default would send a private server's token to the public one.
fn api_root(platform: Platform) -> Result<Url> {
    let name = match platform {
        Platform::GitHub => "GITHUB_API_URL",
        Platform::GitLab => "CI_API_V4_URL",
    };
    let url = var(name).and_then(|text| Url::parse(&text).ok());
    url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::new(Code::Comment, format!("{name} is not set to the API's address"))
            .with_hint(format!("The runner sets {name}; pass it on to the container."))
    })
}

fn timeout() -> Duration {
    let seconds = var("PLAYCAL_HTTP_TIMEOUT").and_then(|text| text.parse::<f64>().ok());
    let seconds = seconds.filter(|seconds| *seconds > 0.0);
    seconds.map_or(DEFAULT_TIMEOUT, |seconds| {
        Duration::from_secs_f64(seconds.min(MAX_TIMEOUT_SECONDS))
    })
}

fn client(root: &Url) -> Result<Client> {
    let authorities = private_authorities()?;
    let builder = || {
        let origin = root.origin();
        // On a redirect to another host, the library drops `Authorization` but not GitLab's
        // `PRIVATE-TOKEN`. So only redirects within the same server are followed.
        let same_origin = redirect::Policy::custom(move |attempt| {
            if attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        Client::builder()
            .user_agent(concat!("playcal-ci/", env!("CARGO_PKG_VERSION")))
            .redirect(same_origin)
    };
    let client = builder().tls_certs_merge(authorities.clone()).build();
    // Building fails in a slim container that has no system certificates. The job may still work,
    // with a private authority or over plain HTTP, so build again without the system's.
    let client = client.or_else(|_| builder().tls_certs_only(authorities).build());
    client.map_err(|cause| {
        Error::new(Code::Comment, "cannot set up TLS").caused_by(cause).with_hint(CERTIFICATE_FIX)
    })
}

fn private_authorities() -> Result<Vec<Certificate>> {
    let mut certificates = Vec::new();
    for name in AUTHORITY_VARIABLES {
        // A container often inherits the host's variable without the file. That is no error.
        let Some(file) = var(name).filter(|file| Path::new(file).is_file()) else {
            continue;
        };
        let unusable = || {
            Error::new(Code::Comment, format!("cannot use the certificates that {name} names"))
                .with_hint(CERTIFICATE_FIX)
        };
        let pem = files::read(Path::new(&file), 16 * files::MIB)
            .map_err(|cause| unusable().caused_by(cause))?;
        certificates.extend(
            Certificate::from_pem_bundle(&pem).map_err(|cause| unusable().caused_by(cause))?,
        );
    }
    Ok(certificates)
}
