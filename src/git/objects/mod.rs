//! Commits, trees and blobs.
