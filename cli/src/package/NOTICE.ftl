Tidewater is licensed under the Apache License, Version 2.0: see LICENSE.

The folder lib/ also holds the libraries below, unchanged, each under its own licence. Those that
come with licence texts and notices, for themselves or for what they bundle, have them in their jars.

<#list dependencyMap as entry>
<#assign library = entry.getKey()/>
${library.groupId}:${library.artifactId}:${library.version}
    ${entry.getValue()?join("; ")}
<#if library.url??>
    ${library.url}
</#if>
</#list>
