//! One HTTP client for both platforms: proxies, private authorities, time and size limits.

use std::path::Path;
use std::time::Duration;

use http::{HeaderMap, HeaderValue, Method, StatusCode};
use octocrab::Octocrab;
use reqwest::{Certificate, Client, Url, redirect};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::runtime::Runtime;

use super::Platform;
use super::failure::Failure;
use super::variables::var;
use crate::error::{Code, Error, Result};
use crate::files;

/// A full page of GitLab's largest notes is 100 MB.
const MAX_REPLY_BYTES: usize = 128 << 20;
const MAX_REDIRECTS: usize = 5;
/// GitHub itself gives up on a request after ten seconds.
const TIMEOUT: Duration = Duration::from_secs(15);
/// Where runners and their administrators name a private certificate authority.
const AUTHORITY_FILES: [&str; 3] =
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

#[derive(Debug)]
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        let value = self.headers.get(name)?.to_str().ok()?.trim();
        (!value.is_empty()).then_some(value)
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        serde_json::from_slice(&self.body).map_err(|cause| {
            Failure::Unusable(format!("the answer is not the API's JSON ({cause})"))
        })
    }
}

impl Api {
    pub fn connect(platform: Platform) -> Result<Self> {
        let token = token(platform)?;
        let root = root(platform)?;
        let unready = |cause: Box<dyn std::error::Error + Send + Sync>| {
            Error::new(Code::Comment, "cannot set up the HTTP client").caused_by(cause)
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| unready(cause.into()))?;
        let client = client(&root)?;
        let root = root.as_str().trim_end_matches('/');
        let transport = match platform {
            Platform::GitHub => {
                // Octocrab starts a task as it is built.
                let _inside = runtime.enter();
                let builder = Octocrab::builder().personal_token(token).base_uri(root);
                let octocrab = builder.and_then(|builder| builder.build_with_reqwest(client));
                Transport::GitHub(Box::new(octocrab.map_err(|cause| unready(cause.into()))?))
            }
            Platform::GitLab => {
                let mut token =
                    HeaderValue::try_from(token).map_err(|cause| unready(cause.into()))?;
                token.set_sensitive(true);
                Transport::GitLab { client, root: root.to_owned(), token }
            }
        };
        Ok(Self { platform, transport, timeout: timeout(), runtime })
    }

    /// Sends one request, once. `route` starts with a slash, and follows the API's root.
    pub fn send(
        &self,
        method: &Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let exchange = async {
            let response = self.transport.start(method.clone(), route, body).await?;
            read(response).await
        };
        let reply = self
            .runtime
            .block_on(async { tokio::time::timeout(self.timeout, exchange).await })
            .map_err(|_| Failure::TimedOut(self.timeout))??;
        if reply.status.is_success() { Ok(reply) } else { Err(Failure::of(&reply)) }
    }
}

impl Transport {
    async fn start(
        &self,
        method: Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<reqwest::Response, Failure> {
        match self {
            // Octocrab's typed calls update with POST and fail on a comment with no author.
            Self::GitHub(octocrab) => {
                let request = http::Request::builder().method(method).uri(route);
                let request = octocrab.build_request(request, body).map_err(Failure::transport)?;
                let response = octocrab.execute(request).await.map_err(Failure::transport)?;
                Ok(response.map(reqwest::Body::wrap).into())
            }
            Self::GitLab { client, root, token } => {
                let mut request = client.request(method, format!("{root}{route}"));
                if let Some(body) = body {
                    request = request.json(body);
                }
                request.header("PRIVATE-TOKEN", token).send().await.map_err(Failure::transport)
            }
        }
    }
}

async fn read(mut response: reqwest::Response) -> Result<Reply, Failure> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(Failure::transport)? {
        if body.len() + chunk.len() > MAX_REPLY_BYTES {
            let limit = MAX_REPLY_BYTES >> 20;
            return Err(Failure::Unusable(format!(
                "the answer is larger than the limit of {limit} MiB"
            )));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Reply { status: response.status(), headers: std::mem::take(response.headers_mut()), body })
}

/// The token for comments, or an error that says how to provide one.
pub fn token(platform: Platform) -> Result<String> {
    let (name, fix) = match platform {
        Platform::GitHub => (
            "GITHUB_TOKEN",
            "Give this step `env: GITHUB_TOKEN: ${{ github.token }}`, or set `report.comment: never`.",
        ),
        Platform::GitLab => (
            "GITLAB_TOKEN",
            "The job token cannot write notes. Store an access token with the `api` scope as the \
             masked, unprotected variable GITLAB_TOKEN, or set `report.comment: never`.",
        ),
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

/// There is no default, so that a private server's token never goes to the public one.
fn root(platform: Platform) -> Result<Url> {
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
    seconds.map_or(TIMEOUT, |seconds| Duration::from_secs_f64(seconds.min(600.0)))
}

fn client(root: &Url) -> Result<Client> {
    let authorities = authorities()?;
    let builder = || {
        let origin = root.origin();
        // GitLab's token header would follow a redirect to any host.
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
    // A slim container has no system authorities, and plain HTTP needs none.
    let client = client.or_else(|_| builder().tls_certs_only(authorities).build());
    client.map_err(|cause| {
        Error::new(Code::Comment, "cannot set up TLS")
            .caused_by(cause)
            .with_hint(super::failure::CERTIFICATE_FIX)
    })
}

fn authorities() -> Result<Vec<Certificate>> {
    let mut certificates = Vec::new();
    for name in AUTHORITY_FILES {
        // A host's variable often reaches a container that lacks the file.
        let Some(file) = var(name).filter(|file| Path::new(file).is_file()) else {
            continue;
        };
        let unusable = || {
            Error::new(Code::Comment, format!("cannot use the certificates that {name} names"))
                .with_hint(super::failure::CERTIFICATE_FIX)
        };
        let pem = files::read(Path::new(&file), 16 * files::MIB)
            .map_err(|cause| unusable().caused_by(cause))?;
        certificates.extend(
            Certificate::from_pem_bundle(&pem).map_err(|cause| unusable().caused_by(cause))?,
        );
    }
    Ok(certificates)
}
