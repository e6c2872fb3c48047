/**
 * Job and pool files: {@code JobKeys} and {@code PoolKeys} list their keys, and {@code spec} judges
 * the values. Only {@link dev.berth.schemas.files.Source} touches the disk.
 */
package dev.berth.schemas.files;
