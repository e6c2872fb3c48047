<?xml version="1.0"?>
<configuration>
  <property><name>yarn.scheduler.capacity.maximum-applications</name><value>2000</value></property>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>prod, dev</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.prod.capacity</name><value>70</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.maximum-capacity</name><value>80</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.queues</name><value>web,etl</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.acl_submit_applications</name><value>ops</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.web.capacity</name><value>40</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.web.minimum-user-limit-percent</name><value>25</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.web.acl_submit_applications</name><value>ana,bo admins</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.etl.capacity</name><value>60</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.etl.maximum-capacity</name><value>75</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.etl.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.etl.ordering-policy</name><value>fair</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.etl.state</name><value>STOPPED</value></property>
  <property><name>yarn.scheduler.capacity.root.dev.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.dev.maximum-capacity</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.dev.max-parallel-apps</name><value>5</value></property>
  <property><name>yarn.scheduler.capacity.root.dev.maximum-applications</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.dev.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.queue-mappings</name><value>u:%user:dev</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> </value></property>
</configuration>
