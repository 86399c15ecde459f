//! Git addresses, and which platform hosts the repository.

use crate::error::Result;
use crate::forge::Platform;
use crate::git::origin;
use crate::job::Context;

/// The parts of a git address, such as `git@host:owner/name.git` or `https://host/owner/name`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitAddress {
    /// In lower case, with no user and no port.
    pub host: String,
    /// The first part of the path, in lower case: the user, organisation or group.
    pub owner: String,
    pub uses_ssh: bool,
}

impl GitAddress {
    /// `None` for anything that names no host, such as a local path or a package's version.
    pub fn parse(address: &str) -> Option<Self> {
        let (uses_ssh, (authority, path)) = match address.split_once("://") {
            Some((scheme, rest)) => (scheme.ends_with("ssh"), rest.split_once('/')?),
            None => (true, address.split_once(':').filter(|(before, _)| before.contains('@'))?),
        };
        let host = authority.rsplit('@').next()?.split(':').next()?.to_lowercase();
        let owner = path.split('/').next()?.to_lowercase();
        let is_host = |c: char| c.is_ascii_alphanumeric() || ".-_".contains(c);
        (!host.is_empty() && host.chars().all(is_host)).then_some(Self { host, owner, uses_ssh })
    }

    pub fn of_origin(context: &Context) -> Result<Option<Self>> {
        let url = context.git.as_ref().map(origin::url).transpose()?.flatten();
        Ok(url.as_deref().and_then(Self::parse))
    }

    /// For a repository on GitHub: whether that is a company's own GitHub Enterprise Server.
    /// A host with no dot is an alias from `~/.ssh/config`, and says nothing.
    pub fn is_enterprise_server(&self) -> bool {
        let is_named = self.host.contains('.') && self.host.parse::<std::net::IpAddr>().is_err();
        is_named && !self.host.contains("github.com") && !self.host.ends_with(".ghe.com")
    }
}

/// The platform of the running job. Outside CI it is GitHub, unless something points to GitLab.
pub fn platform(context: &Context) -> Result<Platform> {
    if let Some(ci) = &context.ci {
        return Ok(ci.platform);
    }
    let host = GitAddress::of_origin(context)?.map(|origin| origin.host).unwrap_or_default();
    let has_pipeline = context.workspace.root().join(super::workflow::GITLAB_FILE).exists();
    let is_gitlab = host.contains("gitlab") || (has_pipeline && !host.contains("github"));
    Ok(if is_gitlab { Platform::GitLab } else { Platform::GitHub })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_address_gives_its_host_and_owner() {
        for (address, expected) in [
            ("git@Example.com:Studio/a.git?path=/B", Some(("example.com", "studio", true))),
            ("git+ssh://git@example.com:22/studio/a.git", Some(("example.com", "studio", true))),
            ("https://me:pw@example.com/studio/a.git#v1", Some(("example.com", "studio", false))),
            ("file:../Shared", None),
            ("file:///srv/a.git", None),
            ("git@$(touch x):studio/a.git", None),
            ("1.4.6", None),
        ] {
            let parsed = GitAddress::parse(address);
            let parts =
                parsed.as_ref().map(|it| (it.host.as_str(), it.owner.as_str(), it.uses_ssh));
            assert_eq!(parts, expected, "{address}");
        }
    }
}
